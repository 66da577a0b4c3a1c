"""The user's own settings for Neutron's servers and agents."""

from collections.abc import Sequence
import pathlib
import shutil

from oslo_config import cfg
from oslo_config import iniparser

from neutron_segdel.console import errors
from neutron_segdel.lab import places

FOLDER = places.ROOT / 'conf.d'
SUFFIXES = ('.conf', '.ini')
# What Neutron reads: oslo.config would take a byte order mark for text.
_COPIES = places.ROOT / 'neutron/user'
# A lab has these to itself.
_HIDDEN = ('/run', '/dev', '/proc')


def read(path: pathlib.Path) -> str:
    """Return the file's text, if oslo.config can parse it."""
    try:
        text = path.read_text(encoding='utf-8-sig')
        iniparser.BaseParser.parse(cfg.ConfigParser(str(path), {}),
                                   text.splitlines())
    except OSError as error:
        raise errors.SegdelError(
            f'cannot read {path}: {error.strerror}') from error
    except UnicodeError as error:
        raise errors.SegdelError(
            f'{path} is not UTF-8; save it as that') from error
    except iniparser.ParseError as error:
        raise errors.SegdelError(
            f'{path}, line {error.lineno}: {error.msg}. Mend it; Neutron '
            'wants "option = value" lines under a [section]') from error
    return text


def check(files: Sequence[str]) -> None:
    for path in map(pathlib.Path, files):
        if any(map(path.resolve().is_relative_to, _HIDDEN)):
            raise errors.SegdelError(
                f'a lab cannot see {path}; give --config a file outside '
                f'{", ".join(_HIDDEN)}')
        read(path)


def link(files: Sequence[str]) -> None:
    """Link the files into FOLDER, so that a restart reads them anew."""
    FOLDER.mkdir(parents=True)
    for number, path in enumerate(map(pathlib.Path, files)):
        (FOLDER / f'{number:02}-{path.stem}.conf').symlink_to(path.resolve())


def take() -> None:
    """Copy the files for Neutron to read, if all of them parse."""
    texts = {path: read(path) for path in sorted(FOLDER.glob('[!.]*'))
             if path.suffix in SUFFIXES}
    shutil.rmtree(_COPIES, ignore_errors=True)
    _COPIES.mkdir(parents=True)
    for path, text in texts.items():
        (_COPIES / path.name).write_text(
            f'# A copy, which a restart replaces. Edit {path}\n{text}',
            encoding='utf-8')


def files() -> list[pathlib.Path]:
    """List the copies. Pass them last, as the last value wins."""
    return sorted(_COPIES.glob('*'))
