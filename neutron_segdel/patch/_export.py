"""The series that fits a tree, as a mailbox for "git am"."""

import difflib
import email.utils
import io
import pathlib
import re
import subprocess
from typing import Optional

from neutron_segdel import errors
from neutron_segdel.patch import _inspection
from neutron_segdel.patch import _series

# The first line by which git knows a mailbox of its own.
SEPARATOR = f'From {"0" * 40} Mon Sep 17 00:00:00 2001'


def mailbox(found: _inspection.Inspection) -> str:
    """Diffs made anew for this tree, so that they need no offset or fuzz."""
    author, before, paths = (_author(found.stock.root), found.stock,
                             found.fitting.paths)
    mails = []
    for number, path in enumerate(paths, 1):
        after = before.apply(_series.load(path))
        message = path.read_text(encoding='utf-8').partition('\n---\n')[0]
        if len(paths) > 1:
            message = message.replace(']', f' {number}/{len(paths)}]', 1)
        mails.append(
            f'{SEPARATOR}\nFrom: {author}\n'
            f'Date: {email.utils.formatdate(localtime=True)}\n{message}\n---\n'
            + ''.join(_file_diff(name, before.read(name), text or '')
                      for name, text in after._changes_from(before).items()))
        before = after
    return ''.join(mails)


def _author(root: pathlib.Path) -> str:
    try:
        identity = subprocess.run(
            ['git', 'var', 'GIT_AUTHOR_IDENT'], cwd=str(root), check=True,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            encoding='utf-8').stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise errors.SegdelError(
            'the series needs an author, and git cannot say who you are; '
            'install git, and set user.name and user.email') from error
    name, address, _ = re.split(' <|> ', identity)
    return email.utils.formataddr((name, address))


def _file_diff(name: str, old: Optional[str], new: str) -> str:
    # Unlike str.splitlines, this ends a line only where git does.
    old_lines, new_lines = (io.StringIO(text, newline='\n').readlines()
                            for text in (old or '', new))
    return ''.join([
        f'diff --git a/{name} b/{name}\n',
        'new file mode 100644\n' if old is None else '',
        *difflib.unified_diff(old_lines, new_lines,
                              '/dev/null' if old is None else f'a/{name}',
                              f'b/{name}')])
