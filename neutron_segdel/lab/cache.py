"""Things that are built once and shared by every lab."""

from collections.abc import Callable
import fcntl
import os
import pathlib
import shutil

from neutron_segdel.console import errors


def root() -> pathlib.Path:
    if chosen := os.environ.get('SEGDEL_CACHE_DIR'):
        return pathlib.Path(chosen).absolute()
    base = os.environ.get('XDG_CACHE_HOME') or pathlib.Path.home() / '.cache'
    return pathlib.Path(base).absolute() / 'segdel'


def folder(name: str) -> pathlib.Path:
    path = root() / name
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise errors.SegdelError(
            f'cannot make {path}: {error.strerror}; set SEGDEL_CACHE_DIR to '
            'a folder that you can write to') from error
    return path


def has(name: str) -> bool:
    return (root() / name / '.complete').exists()


def directory(name: str,
              build: Callable[[pathlib.Path], None]) -> pathlib.Path:
    """Return the named folder, after ``build`` has filled it once.

    It is built in place, since a virtualenv cannot be moved, and marked
    last, so what an interrupted build leaves is thrown away.
    """
    path = root() / name
    if has(name):
        return path
    lock_path = folder(os.path.dirname(name)) / f'{path.name}.lock'
    with lock_path.open('w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not has(name):
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            build(path)
            (path / '.complete').touch()
    return path
