"""Unified diffs, applied to text in memory.

A hunk fits with no fuzz: at its own line, or else with one result only.
"""

import io
import re
from typing import Iterator
from typing import List
from typing import Match
from typing import NamedTuple
from typing import Optional
from typing import Tuple

# Packages ship without these folders, so their part of a diff is optional.
OPTIONAL_FOLDERS = ('neutron/tests/unit/', 'releasenotes/')
HUNK_HEADER = re.compile(r'@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n')


class Mismatch(Exception):
    """A file lacks the lines that a diff quotes."""

    def __init__(self, path: str, where: str) -> None:
        super().__init__(f'{path}, {where}')
        self.path = path


class Hunk(NamedTuple):
    old: str
    new: str
    # Its first line's number, before and after.
    starts: Tuple[int, int]
    # Each line's "+", "-" or space.
    marks: str

    def apply(self, text: str) -> Optional[str]:
        # With no context after it, it can only be at the end of the file.
        is_last = not self.marks.endswith(' ')
        results = {}
        start = text.find(self.old)
        while start >= 0:
            end = start + len(self.old)
            if (start == 0 or self.starts[0] > 1 and text[start - 1] == '\n'
                    ) and (end == len(text) or not is_last):
                results[text.count('\n', 0, start) + 1] = (
                    text[:start] + self.new + text[end:])
            start = text.find(self.old, start + 1)
        if len(set(results.values())) == 1:
            return results.popitem()[1]
        return results.get(self.starts[1])


class FileDiff(NamedTuple):
    path: str
    is_new: bool
    hunks: Tuple[Hunk, ...]

    def apply(self, text: Optional[str]) -> str:
        """Return the patched text. None stands for an absent file."""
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
            hunk._replace(old=hunk.new, new=hunk.old, starts=hunk.starts[::-1])
            for hunk in self.hunks)).apply(text)
        return None if self.is_new else before


def is_optional(path: str) -> bool:
    return path.startswith(OPTIONAL_FOLDERS)


def split_lines(text: str) -> List[str]:
    """Split at newlines only, as git does and str.splitlines does not."""
    return io.StringIO(text, newline='\n').readlines()


def parse(text: str) -> List[FileDiff]:
    """Read each file's hunks, and pass over what stands between files."""
    files: List[FileDiff] = []
    lines = (line[:-1] if lacks_newline else line for line, lacks_newline
             in re.findall(r'(.*\n)(\\ .*\n)?', text))
    for line in lines:
        if line.startswith('--- '):
            path = next(lines, '').partition('/')[2].rstrip('\t\n')
            files.append(FileDiff(path, line == '--- /dev/null\n', ()))
        header = HUNK_HEADER.match(line)
        if header:
            hunks = (*files[-1].hunks, _parse_hunk(header, lines))
            files[-1] = files[-1]._replace(hunks=hunks)
    return files


def _parse_hunk(header: Match[str], lines: Iterator[str]) -> Hunk:
    old_start, old_count, new_start, new_count = map(int, header.groups('1'))
    old: List[str] = []
    new: List[str] = []
    marks = ''
    # Only the counts tell a line of the hunk from a trailer such as "-- ".
    while (len(old), len(new)) != (old_count, new_count):
        # Editors strip the mark from an empty line of context.
        line = next(lines, 'end').rjust(2)
        if line[0] not in ' -+':
            raise ValueError(f'the hunk "{header.group().strip()}" does not '
                             'have the lines that it counts')
        marks += line[0]
        if line[0] != '+':
            old.append(line[1:])
        if line[0] != '-':
            new.append(line[1:])
    return Hunk(''.join(old), ''.join(new), (old_start, new_start), marks)
