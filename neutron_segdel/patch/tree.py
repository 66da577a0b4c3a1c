"""A Neutron tree on disk, with changes that are held in memory."""

import pathlib
from typing import Dict
from typing import Iterable
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.patch import diff

# Packages ship without these folders, so their part of a diff is optional.
OPTIONAL_FOLDERS = ('neutron/tests/unit/', 'releasenotes/')
# By path. None stands for a file that is not there.
Texts = Dict[str, Optional[str]]


def is_optional(path: str) -> bool:
    return path.startswith(OPTIONAL_FOLDERS)


class Tree:
    """Immutable: ``apply`` and ``with_files`` return a new Tree."""

    def __init__(self, root: pathlib.Path) -> None:
        self.root = root
        self.files: Texts = {}

    def read(self, path: str) -> Optional[str]:
        if path in self.files:
            return self.files[path]
        try:
            content = (self.root / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise errors.SegdelError(
                f'cannot read {self.root / path}: {error.strerror}; check '
                'the path and its permissions') from error
        return content.decode('utf-8', 'surrogateescape')

    def ships(self, path: str) -> bool:
        return all((self.root / folder).is_dir() for folder in OPTIONAL_FOLDERS
                   if path.startswith(folder))

    def with_files(self, texts: Texts) -> 'Tree':
        tree = Tree(self.root)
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
