"""Unified diffs, applied to text in memory.

A hunk fits with no fuzz: at its own line, or else in one place only.
"""

import io
import re
from typing import Iterator
from typing import List
from typing import NamedTuple
from typing import Optional
from typing import Tuple

HUNK_HEADER = re.compile(r'@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n')
# A tab, or else spaces, may lead from a name to its timestamp.
_STAMP = r'(?:\t.*| +\d{4}-\d\d-\d\d .*)?'
FILE_HEADER = re.compile(
    rf'^--- ([^\t\n]+?){_STAMP}\n\+\+\+ (?:[^/\n]*/)?([^\t\n]+?){_STAMP}\n',
    re.MULTILINE)


class Mismatch(Exception):
    """A file lacks the lines that a diff quotes."""

    def __init__(self, path: str, where: str) -> None:
        super().__init__(f'{path}, {where}')
        self.path = path


class Malformed(ValueError):
    """The text is not a diff that can be applied."""


class Hunk(NamedTuple):
    old: str
    new: str
    # Its first line's number, before and after.
    starts: Tuple[int, int]
    # With no context after it, it can only be at the end of the file.
    is_last: bool

    def apply(self, text: str) -> Optional[str]:
        fits = []
        start = text.find(self.old)
        while start >= 0:
            end = start + len(self.old)
            if (start == 0 or self.starts[0] > 1 and text[start - 1] == '\n'
                    ) and (end == len(text) or not self.is_last):
                fits.append(start)
            start = text.find(self.old, start + 1)
        if len(fits) > 1:
            fits = [start for start in fits
                    if text.count('\n', 0, start) + 1 == self.starts[1]]
        if not fits:
            return None
        return text[:fits[0]] + self.new + text[fits[0] + len(self.old):]


class FileDiff(NamedTuple):
    path: str
    is_new: bool
    hunks: Tuple[Hunk, ...]

    def apply(self, text: Optional[str]) -> str:
        """None stands for a file that is not there."""
        if self.is_new != (text is None):
            raise Mismatch(self.path, 'which is there already' if self.is_new
                           else 'which is missing')
        for hunk in self.hunks:
            text = hunk.apply(text or '')
            if text is None:
                raise Mismatch(self.path, f'hunk @@ -{hunk.starts[0]}')
        return text or ''

    def revert(self, text: str) -> Optional[str]:
        before = FileDiff(self.path, False, tuple(
            Hunk(hunk.new, hunk.old, hunk.starts[::-1], hunk.is_last)
            for hunk in self.hunks)).apply(text)
        return None if self.is_new else before


def split_lines(text: str) -> List[str]:
    """Unlike str.splitlines, this ends a line only where git does."""
    return io.StringIO(text, newline='\n').readlines()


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
            files.append(FileDiff(
                header.group(2), header.group(1) == '/dev/null', tuple(hunks)))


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
        hunks.append(Hunk(''.join(old), ''.join(new),
                          (old_start, new_start), mark != ' '))


_BODY_LINE = re.compile(r'(.?)(.*\n)(\\ .*\n)?')


def _marked_lines(text: str, position: int) -> Iterator[Tuple[str, str, int]]:
    """Yield each line's mark, its text, and where the next one starts."""
    for match in _BODY_LINE.finditer(text, position):
        mark, line, lacks_newline = match.groups()
        # Editors strip the mark from an empty line of context.
        yield mark or ' ', line[:-1] if lacks_newline else line, match.end()
