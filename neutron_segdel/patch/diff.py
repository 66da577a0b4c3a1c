"""Unified diffs, applied to text in memory as "git apply" does it.

A hunk fits at any offset, the nearest first, and with no fuzz.
"""

import io
import re
from typing import Iterator
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Set
from typing import Tuple

HUNK_HEADER = re.compile(r'^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n',
                         re.MULTILINE)
# A tab, or else spaces, may lead from a name to its timestamp.
_STAMP = r'(?:\t.*| +\d{4}-\d\d-\d\d .*)?'
FILE_HEADER = re.compile(
    rf'^--- ([^\t\n]+?){_STAMP}\n\+\+\+ (?:[^/\n]*/)?([^\t\n]+?){_STAMP}\n',
    re.MULTILINE)


class Mismatch(Exception):
    """The file named in the message lacks the lines that a diff quotes."""


class Malformed(ValueError):
    """The text is not a diff that can be applied."""


class Hunk(NamedTuple):
    old: str
    new: str


class _PlacedHunk(Hunk):
    """One that was parsed, and so knows where it belongs."""

    # Its first line's number, before and after.
    starts: Tuple[int, int]
    # With no context after it, it can only be at the end of the file.
    is_last: bool


def _placed(old: str, new: str, starts: Tuple[int, int],
            is_last: bool) -> Hunk:
    hunk = _PlacedHunk(old, new)
    hunk.starts, hunk.is_last = starts, is_last
    return hunk


class FileDiff(NamedTuple):
    path: str
    is_new: bool
    hunks: List[Hunk]

    def reversed(self) -> 'FileDiff':
        return self._replace(hunks=[
            _placed(hunk.new, hunk.old, hunk.starts[::-1], hunk.is_last)
            if isinstance(hunk, _PlacedHunk) else Hunk(hunk.new, hunk.old)
            for hunk in self.hunks])

    def apply(self, text: str) -> str:
        # The applier tries many diffs that do not fit, and this is quick.
        if any(hunk.old not in text for hunk in self.hunks):
            raise Mismatch(self.path)
        lines = split_lines(text)
        # A later hunk must not match what an earlier one wrote.
        written: Set[int] = set()
        for hunk in self.hunks:
            old, new = split_lines(hunk.old), split_lines(hunk.new)
            start = _find(hunk, old, lines, written)
            if start is None:
                raise Mismatch(self.path)
            lines[start:start + len(old)] = new
            written = {index if index < start else index + len(new) - len(old)
                       for index in written}
            written.update(range(start, start + len(new)))
        return ''.join(lines)


def split_lines(text: str) -> List[str]:
    """Unlike str.splitlines, this ends a line only where git does."""
    return io.StringIO(text, newline='\n').readlines()


def _find(hunk: Hunk, old: List[str], lines: List[str],
          written: Set[int]) -> Optional[int]:
    last = len(lines) - len(old)
    fits = [start for start in (_positions(lines, old[0]) if old
                                else range(last + 1))
            if lines[start:start + len(old)] == old and
            written.isdisjoint(range(start, start + len(old)))]
    if not isinstance(hunk, _PlacedHunk):
        return fits[0] if len(fits) == 1 else None
    wanted = hunk.starts[1] - 1
    return min((start for start in fits
                if (start == 0 or hunk.starts[0] > 1) and
                (start == last or not hunk.is_last)),
               key=lambda start: (abs(start - wanted), -start), default=None)


def _positions(lines: List[str], line: str) -> Iterator[int]:
    index = -1
    for _ in range(lines.count(line)):
        index = lines.index(line, index + 1)
        yield index


def parse(text: str) -> List[FileDiff]:
    """Read each file's hunks, and pass over what stands between files."""
    files: List[FileDiff] = []
    position = 0
    while True:
        header = FILE_HEADER.search(text, position)
        if not header:
            return files
        hunks, position = _parse_hunks(text, header.end())
        if hunks and header.group(2) == 'dev/null':
            raise Malformed(f'it removes {header.group(1)}; a patch can only '
                            'add and change files')
        if hunks:
            files.append(FileDiff(header.group(2),
                                  header.group(1) == '/dev/null', hunks))


def _parse_hunks(text: str, position: int) -> Tuple[List[Hunk], int]:
    hunks: List[Hunk] = []
    while True:
        header = HUNK_HEADER.match(text, position)
        if not header:
            return hunks, position
        old_start, old_count, new_start, new_count = (
            int(number or 1) for number in header.groups())
        old: List[str] = []
        new: List[str] = []
        mark = ''
        body = _marked_lines(text, header.end())
        # Only the counts tell a line of the hunk from a trailer such as "-- ".
        while (len(old), len(new)) != (old_count, new_count):
            mark, line, position = next(body, ('?', '', 0))
            if mark in ' -':
                old.append(line)
            if mark in ' +':
                new.append(line)
            if mark not in ' -+' or (len(old) > old_count or
                                     len(new) > new_count):
                raise Malformed(f'the hunk "{header.group().strip()}" does '
                                'not have the lines that it counts')
        position = max(position, header.end())
        hunks.append(_placed(''.join(old), ''.join(new),
                             (old_start, new_start), mark != ' '))


_BODY_LINE = re.compile(r'(.?)(.*\n)(\\ .*\n)?')


def _marked_lines(text: str, position: int) -> Iterator[Tuple[str, str, int]]:
    """Yield each line's mark, its text, and where the next one starts."""
    for match in _BODY_LINE.finditer(text, position):
        mark, line, lacks_newline = match.groups()
        # Editors strip the mark from an empty line of context.
        yield mark or ' ', line[:-1] if lacks_newline else line, match.end()
