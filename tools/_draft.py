"""Edits to a PyPI release of Neutron, and the diff that they make."""

import dataclasses
import difflib
import pathlib
import textwrap

from neutron_segdel.patch import diff
from tools import pypi_trees

SOURCE = pathlib.Path(__file__).parents[1] / 'patch-source'


@dataclasses.dataclass
class Draft:
    """Edits to one release, kept in memory."""

    version: str
    files: dict[str, str] = dataclasses.field(default_factory=dict)

    def original(self, path: str) -> str:
        file = pypi_trees.fetch(self.version) / path
        return file.read_text() if file.exists() else ''

    def text(self, path: str) -> str:
        return self.files.get(path) or self.original(path)

    def add(self, path: str, source_name: str) -> None:
        self.files[path] = (SOURCE / source_name).read_text()

    def replace(self, path: str, old: str, new: str) -> None:
        if self.text(path).count(old) != 1:
            raise SystemExit(f'{self.version} {path}: no single {old!r}')
        self.files[path] = self.text(path).replace(old, new)

    def cut(self, path: str, first: str, up_to: str) -> None:
        """Remove from the text ``first`` to just before ``up_to``."""
        text = self.text(path)
        start = text.index(first)
        self.replace(path, text[start:text.index(up_to, start + 1)], '')

    def diff(self, header: str, context: int) -> str:
        return header + ''.join(self._file_diff(path, context)
                                for path in sorted(self.files))

    def _file_diff(self, path: str, context: int) -> str:
        """With more context where a hunk would fit in two places."""
        old, new = self.original(path), self.files[path]
        text = ''.join(difflib.unified_diff(
            old.splitlines(True), new.splitlines(True),
            f'a/{path}' if old else '/dev/null', f'b/{path}', n=context))
        [parsed] = diff.parse(text)
        try:
            parsed.reversed().apply(parsed.apply(old))
        except diff.Mismatch:
            return self._file_diff(path, context + 1)
        return text


def header(source_name: str, scope: str) -> str:
    return (SOURCE / source_name).read_text().format(
        scope=scope and f'\n{textwrap.fill(scope, 72)}\n')
