"""Unified diffs, applied to text in memory: at any offset, with no fuzz."""

import re
from typing import List
from typing import NamedTuple

HUNK_HEADER = re.compile(r'^@@ .* @@.*\n', re.MULTILINE)
FILE_HEADER = re.compile(r'^--- (\S+)\n\+\+\+ b/(\S+)\n', re.MULTILINE)


class Mismatch(Exception):
    """The file named in the message lacks the lines that a diff quotes."""


class Hunk(NamedTuple):
    old: str
    new: str


class FileDiff(NamedTuple):
    path: str
    is_new: bool
    hunks: List[Hunk]

    def reversed(self) -> 'FileDiff':
        return self._replace(hunks=[Hunk(h.new, h.old) for h in self.hunks])

    def apply(self, text: str) -> str:
        # The leading newline makes a hunk match whole lines only.
        text = '\n' + text
        for hunk in self.hunks:
            if text.count('\n' + hunk.old) != 1:
                raise Mismatch(self.path)
            text = text.replace('\n' + hunk.old, '\n' + hunk.new)
        return text[1:]


def parse(text: str) -> List[FileDiff]:
    parts = FILE_HEADER.split(text)[1:]
    return [
        FileDiff(path, source == '/dev/null',
                 [_parse_hunk(hunk) for hunk in HUNK_HEADER.split(body)[1:]])
        for source, path, body in zip(parts[::3], parts[1::3], parts[2::3])]


def _parse_hunk(body: str) -> Hunk:
    lines = body.splitlines(True)
    return Hunk(''.join(line[1:] for line in lines if line[0] in ' -'),
                ''.join(line[1:] for line in lines if line[0] in ' +'))
