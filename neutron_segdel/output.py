"""Tables for people and JSON for programs."""

from collections.abc import Sequence
import json
import os
import pathlib
from typing import Any

import prettytable

from neutron_segdel import errors
from neutron_segdel import progress


def table(rows: Sequence[Sequence[str]]) -> str:
    """Markdown, with the first row as its header."""
    layout = prettytable.PrettyTable(rows[0])
    layout.set_style(prettytable.TableStyle.MARKDOWN)
    layout.align = 'l'
    layout.add_rows([list(row) for row in rows[1:]])
    return layout.get_string()


def check_writable(path: pathlib.Path | None) -> None:
    """Fail before the run rather than after it."""
    if path and (path.is_dir() or not os.access(
            path if path.exists() else path.parent, os.W_OK)):
        raise errors.SegdelError(
            f'cannot write {path}; give --json a file in a folder that '
            'exists and that you can write to')


def write_json(path: pathlib.Path | None, document: dict[str, Any]) -> None:
    if not path:
        return
    try:
        path.write_text(json.dumps(document, indent=2) + '\n')
    except OSError as error:
        raise errors.SegdelError(
            f'cannot write {path}: {error.strerror}') from error


def write_verdict(path: pathlib.Path | None, document: dict[str, Any]) -> int:
    """Return its exit status. A failure to write must not erase a finding."""
    status: int = document['exit_status']
    try:
        write_json(path, document)
    except errors.SegdelError as error:
        progress.say(str(error))
        return status or errors.COULD_NOT_TELL
    return status
