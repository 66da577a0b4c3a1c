"""A Neutron tree on disk, with changes held in memory until they are saved."""

import contextlib
import os
import pathlib
import shutil
import signal
from typing import Dict
from typing import Iterator
from typing import List
from typing import Optional

from neutron_segdel import errors
from neutron_segdel.patch import diff

# Packages ship without these folders, so their part of a diff is optional.
OPTIONAL_FOLDERS = ('neutron/tests/unit/', 'releasenotes/')


def is_optional(path: str) -> bool:
    return path.startswith(OPTIONAL_FOLDERS)


class Tree:
    """Immutable: ``apply`` and its kin return a new Tree."""

    def __init__(self, root: pathlib.Path,
                 changes: Optional[Dict[str, Optional[str]]] = None) -> None:
        self.root = root
        self._changes = changes or {}

    def read(self, path: str) -> Optional[str]:
        if path in self._changes:
            return self._changes[path]
        try:
            content = (self.root / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise errors.SegdelError(
                f'cannot read {self.root / path}: {error.strerror}; check '
                'the path and its permissions') from error
        return content.decode('utf-8', 'surrogateescape')

    def with_files(self, texts: Dict[str, Optional[str]]) -> 'Tree':
        """None stands for a file that is not there."""
        return Tree(self.root, {**self._changes, **texts})

    def apply(self, diffs: List[diff.FileDiff]) -> 'Tree':
        changes = dict(self._changes)
        for file in self._present(diffs):
            text = Tree(self.root, changes).read(file.path)
            if not file.is_new:
                changes[file.path] = file.apply(text or '')
            elif text is None:
                changes[file.path] = file.hunks[0].new
            else:
                raise diff.Mismatch(file.path)
        return Tree(self.root, changes)

    def revert(self, diffs: List[diff.FileDiff]) -> 'Tree':
        tree = self.apply([f.reversed() for f in diffs if not f.is_new])
        tree = tree.without_files_added_by(diffs)
        for file in diffs:
            if file.is_new and tree.read(file.path) is not None:
                raise diff.Mismatch(file.path)
        return tree

    def without_files_added_by(self, diffs: List[diff.FileDiff]) -> 'Tree':
        changes = dict(self._changes)
        for file in diffs:
            if file.is_new and self.read(file.path) == file.hunks[0].new:
                changes[file.path] = None
        return Tree(self.root, changes)

    def changes_from(self, other: 'Tree') -> Dict[str, Optional[str]]:
        return {path: text for path, text in sorted(self._changes.items())
                if text != other.read(path)}

    def save(self) -> bool:
        """Write the changes, and return whether there were any.

        An error undoes them all. SIGKILL leaves each file old or new.
        """
        disk = Tree(self.root)
        pending = self.changes_from(disk)
        # A module is there for as long as another one imports it.
        order = sorted(pending, key=lambda path: (
            pending[path] is None, disk.read(path) is not None))
        try:
            with _signals_held(), contextlib.ExitStack() as undo:
                for path in self._changes:
                    _remove_scratch(self.root / path)
                for path in order:
                    before = disk.read(path)
                    _write(self.root / path, pending[path])
                    undo.callback(_write, self.root / path, before)
                undo.pop_all()
        except OSError as error:
            raise errors.SegdelError(
                f'cannot write {self.root / path}: {error.strerror}. Nothing '
                "was changed; run this as the tree's owner, with free space "
                'on its disk') from error
        return bool(pending)

    def _present(self, diffs: List[diff.FileDiff]) -> List[diff.FileDiff]:
        absent = tuple(folder for folder in OPTIONAL_FOLDERS
                       if not (self.root / folder).is_dir())
        return [file for file in diffs if not file.path.startswith(absent)]


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _write(path: pathlib.Path, text: Optional[str]) -> None:
    # Bytecode outlives its source on Python 2, and anywhere it is trusted
    # when the source changes within one second and keeps its size.
    for stale in [*path.parent.glob(f'{path.stem}.py[co]'),
                  *path.parent.glob(f'__pycache__/{path.stem}.*.pyc')]:
        with contextlib.suppress(OSError):
            stale.unlink()
    if text is None:
        path.unlink()
        _remove_empty_package(path)
        return
    if not path.parent.is_dir():
        path.parent.mkdir()
        shutil.copymode(path.parent.parent, path.parent)
        _take_owner(path.parent, path.parent.parent)

    # Never in place: installers hard-link files from a shared cache.
    scratch = _scratch(path)
    try:
        scratch.write_bytes(text.encode('utf-8', 'surrogateescape'))
        if path.exists():
            shutil.copymode(path, scratch)
        else:
            scratch.chmod(0o644)
        _take_owner(scratch, path if path.exists() else path.parent)
        scratch.replace(path)
    finally:
        if scratch.exists():
            scratch.unlink()


def _scratch(path: pathlib.Path) -> pathlib.Path:
    return path.with_name(f'.{path.name}.segdel')


def _remove_scratch(path: pathlib.Path) -> None:
    """A run that was killed may have left one."""
    if _scratch(path).exists():
        _scratch(path).unlink()
        _remove_empty_package(path)


def _remove_empty_package(module: pathlib.Path) -> None:
    """The package that a diff added goes with its last module."""
    if module.suffix == '.py' and set(
            os.listdir(module.parent)) <= {'__pycache__'}:
        shutil.rmtree(str(module.parent))


def _take_owner(path: pathlib.Path, model: pathlib.Path) -> None:
    if os.geteuid() == 0:
        owner = model.stat()
        os.chown(path, owner.st_uid, owner.st_gid)
