"""Work out, from its code alone, what has been done to a Neutron tree."""

import contextlib
import pathlib
from typing import Dict
from typing import List
from typing import NamedTuple
from typing import Optional

from neutron_segdel import errors
from neutron_segdel import states
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees
from neutron_segdel.patch import undo

# Where a virtualenv, an image or an unpacked package keeps its modules.
NESTED = ('lib/python*/*-packages', 'usr/lib/python*/*-packages',
          'usr/local/lib/python*/*-packages')


class Topic(NamedTuple):
    # Stock, partial or patched.
    state: str
    # The text that the tree has in whole, if that is one for its release.
    whole: Optional[series.Series]
    # The text that "apply" would give it, or else the file that is in the way.
    fitting: Optional[series.Series]
    misfit: str = ''

    @property
    def is_outdated(self) -> bool:
        return bool(self.whole and self.fitting and self.whole != self.fitting)


class Inspection(NamedTuple):
    disk: trees.Tree
    range: ranges.Range
    upstream_fix: bool
    is_unfixed: bool
    # Those that its release needs.
    topics: Dict[str, Topic]

    @property
    def state(self) -> str:
        delete = self.topics[topics.DELETE]
        if all(each.state == states.STOCK for each in self.topics.values()):
            return states.UNFIXED if self.is_unfixed else states.STOCK
        # An earlier format is whole without the topics that came later.
        if delete.whole and all(
                each.whole or each.state == states.STOCK and (
                    each.misfit or topics.SINCE[name] > delete.whole.format)
                for name, each in self.topics.items()):
            return states.PATCHED
        return states.PARTIAL

    @property
    def family(self) -> str:
        delete = self.topics[topics.DELETE]
        has = delete.whole if self.state == states.PATCHED else delete.fitting
        return (has or self.range).family


def inspect(directory: pathlib.Path, needs_delete: bool = True) -> Inspection:
    """Refuse a tree that "delete" does not fit, if it has no other topic."""
    disk = trees.Tree(find_root(directory))
    fixed_again = undo.without_unfix(disk)
    own = ranges.of(disk)
    try:
        stock = {name: undo.without_topic(fixed_again, name)
                 for name in topics.ALL}
    except diff.Mismatch as mismatch:
        raise refusal(disk, 'the patch', str(mismatch)) from None
    upstream_fix = families.has_upstream_fix(
        stock[topics.DELETE].read(families.GUARD_FILE) or '')
    found = {name: _topic(name, own, fixed_again, stock[name])
             for name in topics.ALL if series.queued(own, name).paths}
    if upstream_fix is None:
        found[topics.DELETE] = found[topics.DELETE]._replace(
            fitting=None, misfit=families.GUARD_FILE)

    misfit = found[topics.DELETE].misfit
    if needs_delete and misfit and all(each.state == states.STOCK
                                       for each in found.values()):
        raise refusal(disk, 'the patch', misfit)
    return Inspection(disk, own, bool(upstream_fix),
                      bool(fixed_again.changes_from(disk)), found)


def refusal(tree: trees.Tree, what: str, path: str) -> errors.SegdelError:
    return errors.SegdelError(
        f'{what} does not fit {tree.root}, first in {path}: this Neutron was '
        'edited by hand, is older than 14.0.0 or is newer than the patch. '
        'Nothing was changed. Restore that file from git or its package, or '
        f'port the commits in {series.QUEUE}')


def find_root(directory: pathlib.Path) -> pathlib.Path:
    """The folder that holds the package ``neutron``."""
    def has_neutron(root: pathlib.Path) -> bool:
        return trees.Tree(root).read(families.GUARD_FILE) is not None

    directory = directory.absolute()
    if has_neutron(directory):
        return directory
    if directory.name == 'neutron' and has_neutron(directory.parent):
        return directory.parent
    roots = sorted({root.resolve() for pattern in NESTED
                    for root in directory.glob(pattern) if has_neutron(root)})
    if len(roots) > 1:
        raise errors.SegdelError(
            f'{directory} has more than one Neutron; name one of '
            f'{", ".join(map(str, roots))}')
    if not roots:
        raise errors.SegdelError(
            f'{directory} has no {families.GUARD_FILE}; name a Neutron '
            'checkout or the site-packages that Neutron is installed in')
    return roots[0]


def _queued(own: ranges.Range, name: str, format: int) -> List[series.Series]:
    """The texts to try, the tree's own first."""
    has_fallback = name == topics.DELETE and own.family == ranges.MASTER.family
    return [series.queued(each, name, format)
            for each in [own] + [ranges.FALLBACK] * has_fallback]


def _topic(name: str, own: ranges.Range, tree: trees.Tree,
           stock: trees.Tree) -> Topic:
    fitting, misfits = [], []
    for text in _queued(own, name, series.FORMAT):
        try:
            fitting.append(text.fitted(stock))
        except diff.Mismatch as mismatch:
            misfits.append(str(mismatch))

    # A reinstall or "git reset" restores edited files and keeps added ones.
    if any(text is not None and not trees.is_optional(path)
           for path, text in stock.changes_from(tree).items()):
        whole = _whole(fitting + _released_for(own, name), tree, stock)
        state = states.PATCHED if whole else states.PARTIAL
    else:
        whole, state = None, states.STOCK
    if fitting:
        return Topic(state, whole, fitting[0])
    return Topic(state, whole, None, misfits[-1])


def _released_for(own: ranges.Range, name: str) -> List[series.Series]:
    """Without those that apply to such a tree, but leave a rule broken."""
    def is_enough(text: series.Series) -> bool:
        # Format 1 gave 15.0.x the diff of 14.
        return name != topics.DELETE or text.family in {
            'epoxy': ('epoxy', 'train'),
            'early-train': ('stein' if text.format == 1 else 'early-train',),
        }.get(own.family, (own.family,))

    return [*(text for text in _queued(own, name, 3) if text.paths),
            *filter(is_enough, series.released(name))]


def _whole(texts: List[series.Series], tree: trees.Tree,
           stock: trees.Tree) -> Optional[series.Series]:
    for text in texts:
        with contextlib.suppress(diff.Mismatch):
            text = text.fitted(stock)
            differences = text.apply(stock).changes_from(tree)
            if all(wanted is None or trees.is_optional(path)
                   for path, wanted in differences.items()):
                return text
    return None
