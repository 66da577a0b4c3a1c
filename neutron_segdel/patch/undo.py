"""Take a topic out of a tree, whichever of its texts the tree has.

This goes file by file, since a package manager may have restored only some,
and a killed run may have written only some.
"""

import contextlib
import functools
from typing import Dict
from typing import Iterable
from typing import List
from typing import Optional
from typing import Tuple

from neutron_segdel.patch import diff
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

# What each commit of one series does to one file.
_Chain = List[diff.FileDiff]
# These only lose lines, which older releases never had.
_ONLY_SHORTENED = 'neutron/tests/unit/plugins/ml2/test_db.py'


def without_topic(tree: trees.Tree, topic: str) -> trees.Tree:
    """Raise Mismatch for a file in which the topic's own lines were edited."""
    own = ranges.of(tree)
    earlier, queues = _known_chains(own, topic)
    stock: Dict[str, Optional[str]] = {}
    for path in sorted({*earlier, *queues}):
        text = tree.read(path)
        if text is not None and (path != _ONLY_SHORTENED or
                                 own.family == ranges.MASTER.family):
            text = _undo_file(path, text, earlier.get(path, []),
                              queues.get(path, []), topic)
        stock[path] = text
    return tree.with_files(stock)


def without_unfix(tree: trees.Tree) -> trees.Tree:
    with contextlib.suppress(diff.Mismatch):
        return tree.revert(series.load(series.UNFIX.paths[0]))
    return tree


@functools.lru_cache(maxsize=None)
def _known_chains(own: ranges.Range,
                  topic: str) -> Tuple[Dict[str, List[_Chain]], ...]:
    """Those of the whole diffs, and those of the queues, by file."""
    return _chains(series.released(topic)), _chains(
        series.queued(each, topic, format) for each in (own, *ranges.ALL)
        for format in (series.FORMAT, 3))


def _chains(texts: Iterable[series.Series]) -> Dict[str, List[_Chain]]:
    chains: Dict[str, List[_Chain]] = {}
    for text in texts:
        for path, chain in text.by_file().items():
            if chain not in chains.setdefault(path, []):
                chains[path].append(chain)
    return chains


def _undo_file(path: str, text: str, earlier: List[_Chain],
               queues: List[_Chain], topic: str) -> Optional[str]:
    if any(chain[0].is_new for chain in earlier + queues):
        if any(not _unwind(text, chain) for chain in queues + earlier):
            return None
        if path.endswith('/__init__.py'):
            return text  # Neutron has come to have that package itself.
        raise diff.Mismatch(path)

    # Of the released diffs that match, the longest is the one that was used.
    longest_first = sorted(earlier, key=lambda chain: -len(chain[0].hunks))
    from_earlier = text
    for chain in longest_first:
        from_earlier = _unwind(from_earlier, chain)
    # The tree's own range comes first.
    for chain in queues or [[]]:
        for start in (from_earlier, text):
            stock = _unwind(start, chain)
            if not any(trace in stock for trace in topics.TRACES[topic]):
                return stock
    raise diff.Mismatch(path)


def _unwind(text: str, chain: _Chain) -> str:
    """Undo those commits of a chain that the text has."""
    for change in reversed(chain):
        with contextlib.suppress(diff.Mismatch):
            text = change.reversed().apply(text)
    return text
