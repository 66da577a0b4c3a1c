"""Note that upstream has merged a commit, and how to know that code."""

from collections.abc import Iterator
from collections.abc import Sequence
import itertools
import pathlib

from neutron_segdel.console import errors
from neutron_segdel.patch import states
from neutron_segdel.patch import wording
from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import files as trees
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks
from neutron_segdel.patch.upstream import listing
from tools.patch_queue import repository

# Enough that most outlive upstream's later edits.
LINES_KEPT = 5
TABLE = ranges.QUEUE / marks.RETIRED


def run(root: pathlib.Path, merges: Sequence[tuple[str, str]]) -> None:
    """Record as merged each commit, given by name and upstream revision."""
    root = marks.find_root(root)
    repository.require_clean(root)
    done = ranges.read_table(marks.RETIRED).sections()
    sections = [_section(root, listing.named(name), revision)
                for name, revision in dict(merges).items() if name not in done]
    with TABLE.open('a', encoding='utf-8') as file:
        file.writelines(sections)
    found = inspection.of(root)
    print(f'{TABLE} has {len(sections)} more. In {root}, upstream has '
          f'{", ".join(sorted(found.upstream)) or "none"}.',
          *wording.obstacles(found, states.PATCHED, found.topics), sep='\n')


def _section(root: pathlib.Path, ours: series.Commit, revision: str) -> str:
    revision = repository.git(root, 'rev-parse', '--verify',
                              '--end-of-options', f'{revision}^0').strip()
    paths = {file.path for file in ours.diffs}
    fix = [(path, line) for path, line in _new_lines(root, revision)
           if path in paths]
    if not fix:
        raise errors.SegdelError(
            f'{root} has no line that {revision[:12]} adds to the code of '
            f'{ours.name}. Nothing was written. Name the commit that upstream '
            'merged, in a checkout that has it')
    known = ''.join(hunk.new for commit in archive.known().values()
                    for file in commit.diffs for hunk in file.hunks)
    marks = next(filter(None, (
        [(path, line) for path, line in _new_lines(root, each)
         if line not in known] for each in _nearest(root, revision))), None)
    if not marks:
        raise errors.SegdelError(
            f'no line tells {root} from a release with {ours.name} applied. '
            'Nothing was written. Pull a later commit of upstream first')
    return f'\n[{ours.name}]\n' + ''.join(
        f'{key} =\n' + ''.join(f'    {path}: {line}\n'
                               for path, line in lines[:LINES_KEPT])
        for key, lines in (('fix', fix), ('marks', marks)))


def _nearest(root: pathlib.Path, revision: str) -> Iterator[str]:
    """Yield the branch's commits from that one's merge on, then the rest."""
    branch = repository.git(root, 'rev-list', '--first-parent',
                            '--min-parents=1', 'HEAD').split()
    having = {revision, *repository.git(
        root, 'rev-list', '--ancestry-path', f'{revision}..HEAD').split()}
    return itertools.chain(filter(having.__contains__, reversed(branch)),
                           itertools.filterfalse(having.__contains__, branch))


def _new_lines(root: pathlib.Path, revision: str) -> list[tuple[str, str]]:
    """Return the lines that a revision added, and that are there still."""
    found = []
    for path in repository.git(root, 'diff', '--name-only', '--no-renames',
                               f'{revision}^', revision, '--', 'neutron/*.py',
                               ':!neutron/tests').splitlines():
        changes = repository.git(root, 'diff-tree', '--unified=99999',
                                 f'{revision}^', revision, '--', path)
        lines = changes.partition('\n@@')[2].splitlines()[1:]
        before = '\n'.join(line for line in lines if line[:1] != '+')
        now = trees.Tree(root).read(path) or ''
        found += [(path, text) for text in dict.fromkeys(
            line[1:].strip() for line in lines if line[:1] == '+')
            if len(text) >= 12 and text not in before and text in now]
    return found
