"""A Neutron tree on disk, with changes that are held in memory."""

import copy
import pathlib
from typing import Dict
from typing import Iterable
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import diff

# By path. None stands for a file that is not there.
Texts = Dict[str, Optional[str]]


class Tree:
    """Immutable: it reads a file once, and a change gives a new Tree."""

    def __init__(self, root: pathlib.Path) -> None:
        self.root = root
        self.files: Texts = {}
        self._on_disk: Texts = {}

    def read(self, path: str) -> Optional[str]:
        if path not in self.files and path not in self._on_disk:
            try:
                self._on_disk[path] = (self.root / path).read_bytes().decode(
                    'utf-8', 'surrogateescape')
            except FileNotFoundError:
                self._on_disk[path] = None
            except OSError as error:
                raise errors.SegdelError(
                    f'cannot read {self.root / path}: {error.strerror}; check '
                    'the path and its permissions') from error
        return self.files.get(path, self._on_disk.get(path))

    def ships(self, path: str) -> bool:
        return all((self.root / folder).is_dir()
                   for folder in diff.OPTIONAL_FOLDERS
                   if path.startswith(folder))

    def with_files(self, texts: Texts) -> 'Tree':
        tree = copy.copy(self)
        tree.files = {**self.files, **texts}
        return tree

    def apply(self, diffs: Iterable[diff.FileDiff]) -> 'Tree':
        tree = self.with_files({})
        for file in diffs:
            tree.files[file.path] = file.apply(tree.read(file.path))
        return tree

    def changes_from(self, other: 'Tree') -> Texts:
        return {path: self.read(path)
                for path in sorted({*self.files, *other.files})
                if self.read(path) != other.read(path)}
