"""Replace several files, all of them or none."""

import contextlib
import errno
import fcntl
import os
import pathlib
import shutil
import signal
import sys
import time
from typing import Dict
from typing import Iterable
from typing import Iterator
from typing import List
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.patch.tree import files

LOCK_DEADLINE = 300


@contextlib.contextmanager
def locked(root: pathlib.Path) -> Iterator[None]:
    """Lock the folder itself, which leaves no lock file in the tree."""
    folder = os.open(root, os.O_RDONLY)
    try:
        for tick in range(LOCK_DEADLINE * 10):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if not tick:
                print(f'segdel: waiting for the lock on {root}',
                      file=sys.stderr, flush=True)
            time.sleep(0.1)
        else:
            raise errors.SegdelError(
                f'another process has held the lock on {root} for '
                f'{LOCK_DEADLINE} s; "lslocks" names it. Nothing was changed')
        yield
    finally:
        os.close(folder)


def replace(root: pathlib.Path, texts: files.Texts, around: Iterable[str] = (),
            model: Optional[pathlib.Path] = None) -> None:
    """Write all the files or none. SIGKILL leaves each one old or new.

    A new file is as accessible as ``model``. What a killed run has left is
    cleared from the folders of ``around``.
    """
    changes: Dict[pathlib.Path, Optional[str]] = {}
    path = root
    try:
        with _signals_held(), contextlib.ExitStack() as undo:
            for path in (root / name for name in texts):
                changes.update(dict.fromkeys(_drop_bytecode(path)))
            # A module is there for as long as another one imports it.
            changes.update(sorted(
                ((root / name, text) for name, text in texts.items()),
                key=lambda change: (change[1] is None, change[0].exists())))
            # Written first, the copies let a rollback do with no free space.
            for path, text in changes.items():
                if text is not None:
                    _stage(path, text, model)
            for path, text in changes.items():
                old, new = _scratch(path, 'old'), _scratch(path, 'new')
                is_new = not path.exists()
                os.replace(*((path, old) if text is None else (new, path)))
                undo.callback(os.replace,
                              *((path, new) if is_new else (old, path)))
            undo.pop_all()
    except OSError as error:
        what = ('remove the bytecode that Python would go on trusting,'
                if path.suffix == '.pyc' else
                'write, with its owner, group, mode and attributes,')
        raise errors.SegdelError(
            f'cannot {what} {path}: {error.strerror}. Nothing was changed; '
            'run this as root or as its owner, with free space on its disk'
        ) from error
    finally:
        for folder in {(root / name).parent for name in (*around, *texts)}:
            _tidy(folder, root)


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _drop_bytecode(module: pathlib.Path) -> List[pathlib.Path]:
    """Return the files that must go, as Python never checks their source."""
    trusted = []
    for path in [*module.parent.glob(f'{module.stem}.py[co]'),
                 *module.parent.glob(f'__pycache__/{module.stem}.*.pyc')]:
        if path.read_bytes()[4:8] == b'\1\0\0\0':  # PEP 552
            trusted.append(path)
        else:
            with contextlib.suppress(OSError):
                path.unlink()
    return trusted


def _scratch(path: pathlib.Path, kind: str) -> pathlib.Path:
    return path.with_name(f'.{path.name}.segdel-{kind}')


def _stage(path: pathlib.Path, text: str,
           model: Optional[pathlib.Path]) -> None:
    """Write new and old copies beside a file, which may be a hard link."""
    copies = {'new': text.encode('utf-8', 'surrogateescape')}
    if path.exists():
        model, copies['old'] = path, path.read_bytes()
    elif not path.parent.exists():
        path.parent.mkdir(parents=True)
        if model:
            _copy_access(model.parent, path.parent)
    for kind, content in copies.items():
        with contextlib.suppress(FileNotFoundError):
            _scratch(path, kind).unlink()
        with _scratch(path, kind).open('xb', buffering=0) as file:
            if model:
                _copy_access(model, _scratch(path, kind))
            while content:
                content = content[file.write(content):]
            os.fsync(file.fileno())


def _copy_access(model: pathlib.Path, path: pathlib.Path) -> None:
    wanted, has = _attributes(model), _attributes(path)
    os.chown(path, model.stat().st_uid, model.stat().st_gid)
    for name in has.keys() - wanted.keys():
        os.removexattr(path, name)
    for name, value in sorted(wanted.items() - has.items(), reverse=True):
        os.setxattr(path, name, value)
    shutil.copymode(model, path)


def _attributes(path: pathlib.Path) -> Dict[str, bytes]:
    try:
        return {name: os.getxattr(path, name) for name in os.listxattr(path)}
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}


def _tidy(folder: pathlib.Path, root: pathlib.Path) -> None:
    """Remove our scratch files, and any package that is left empty."""
    with contextlib.suppress(OSError):
        for scratch in [*folder.glob('.*.segdel*'),
                        *folder.glob('__pycache__/.*.segdel*')]:
            scratch.unlink()
        while root / 'neutron' in (folder, *folder.parents) and set(
                os.listdir(folder)) <= {'__pycache__'}:
            shutil.rmtree(folder)
            folder = folder.parent
