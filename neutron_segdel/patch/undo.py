"""Take a topic out of a tree, whichever of its texts the tree has.

This goes file by file, since a package manager may have restored only some,
and a killed run may have written only some.
"""

import contextlib
import functools
import pathlib
import re
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Sequence
from typing import Set

from neutron_segdel.patch import diff
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

Diffs = List[diff.FileDiff]


class Undone(NamedTuple):
    tree: trees.Tree
    # The topic's own lines were edited in these, so they stay as they are.
    edited: List[str]


def every_series(topic: str, own: List[ranges.Range]) -> List[Diffs]:
    """Today's and each earlier: the tree's own first, and newest first."""
    known = {commit.digest: commit for commit in series.known()
             if commit.topic == topic}
    names = [each.name for each in own] + [topics.UNFIX]
    return [[file for digest in digests if digest in known
             for file in known[digest].diffs
             # Another release may never have had the lines that it removes.
             if name in names or _telling_lines(file)]
            for name in dict.fromkeys([*names, *ranges.BY_NAME])
            for digests in [series.digests(name), *series.history(name)[::-1]]]


def take_off(tree: trees.Tree, candidates: List[Diffs]) -> Undone:
    files = {file for diffs in candidates for file in diffs}
    modules = '|'.join({pathlib.PurePath(file.path).stem for file in files
                        if file.is_new and not trees.is_optional(file.path)})
    texts, edited = {}, []
    for path in sorted({file.path for file in files}):
        ours = [_telling_lines(file) for file in files if file.path == path]
        has, lines = tree.read(path), set().union(*ours)
        results = [_unwind(has, chain) for chain in dict.fromkeys(
            tuple(file for file in diffs if file.path == path)
            for diffs in candidates)]
        # The series that was used is the one that leaves the least of ours.
        texts[path] = text = min(dict.fromkeys(results), key=lambda text: (
            len(lines & _lines(text or '')), text == has))
        if text and _has_traces(text, ours, modules):
            edited.append(path)
            texts[path] = has
    return Undone(tree.with_files(texts), edited)


def _unwind(text: Optional[str],
            chain: Sequence[diff.FileDiff]) -> Optional[str]:
    """Take off whatever comes off cleanly, the last commit first."""
    for file in reversed(chain):
        with contextlib.suppress(diff.Mismatch):
            text = text and file.revert(text)
    return text


def _has_traces(text: str, ours: List[Set[str]], modules: str) -> bool:
    """Half of a diff's lines, or a use of a module that we add.

    In stock releases, at most a third of a diff's lines occur by chance.
    """
    return any(own and len(own & _lines(text)) * 2 >= len(own) for own in ours
               ) or bool(modules and re.search(rf'\b({modules})\b', text))


def _telling_lines(file: diff.FileDiff) -> Set[str]:
    return _lines(''.join(hunk.new for hunk in file.hunks)) - _lines(
        ''.join(hunk.old for hunk in file.hunks))


@functools.lru_cache(maxsize=2048)
def _lines(text: str) -> Set[str]:
    """Without those that any code has, such as "return" or the licence."""
    return {line for line in map(str.strip, text.splitlines())
            if len(line) >= 16 and not line.startswith('#')}
