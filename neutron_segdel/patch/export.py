"""The commits that fit a tree, for "git am" and for quilt."""

import difflib
import email.utils
import os
import pathlib
import re
import subprocess
from typing import List
from typing import NamedTuple
from typing import Optional

from neutron_segdel import errors
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import series

# The first line by which git knows a mailbox of its own.
SEPARATOR = f'From {"0" * 40} Mon Sep 17 00:00:00 2001'
_OUR_FILE = re.compile(r'segdel-([a-z]+)-\d\d-[\w-]+\.patch')


class Mail(NamedTuple):
    file_name: str
    content: bytes


def mails(plan: applier.Plan) -> List[Mail]:
    """Diffs made anew for this tree, so that they need no offset or fuzz."""
    author, before = _author(plan.base.root), plan.base
    total = sum(len(text.paths) for text in plan.texts)
    found: List[Mail] = []
    for text in plan.texts:
        for number, path in enumerate(text.paths, 1):
            after = before.apply(text.diffs(path))
            content = (
                f'{SEPARATOR}\nFrom: {author}\n'
                f'Date: {email.utils.formatdate(localtime=True)}\n'
                f'Subject: [PATCH {len(found) + 1:02}/{total:02}] '
                f'{series.message(path)}---\n' + ''.join(
                    _file_diff(name, before.read(name), new or '')
                    for name, new in after.changes_from(before).items()))
            found.append(Mail(
                f'segdel-{path.parent.name}-{number:02}-{path.name}',
                content.encode('utf-8', 'surrogateescape')))
            before = after
    return found


def write_folder(folder: pathlib.Path, commits: List[Mail]) -> None:
    """Replace an earlier export of these topics, and keep everything else."""
    listing = folder / 'series'
    names = [mail.file_name for mail in commits]
    exported = set(map(_topic, names))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lines = (os.fsdecode(listing.read_bytes()).splitlines()
                 if listing.exists() else [])
        place = next((index for index, line in enumerate(lines)
                      if _topic(line) in exported), len(lines))
        lines[place:] = names + [line for line in lines[place:]
                                 if _topic(line) not in exported]
        for mail in commits:
            (folder / mail.file_name).write_bytes(mail.content)
        scratch = folder / '.series.segdel'
        scratch.write_bytes(os.fsencode('\n'.join(lines) + '\n'))
        scratch.replace(listing)
        for path in folder.glob('*.patch'):
            if _topic(path.name) in exported and path.name not in names:
                path.unlink()
    except OSError as error:
        raise errors.SegdelError(
            f'cannot write {error.filename or folder}: {error.strerror}; give '
            '--to a folder that you can write to') from error


def _topic(entry: str) -> Optional[str]:
    match = _OUR_FILE.match(entry.strip())
    return match.group(1) if match else None


def _author(root: pathlib.Path) -> str:
    author = (_git_author(root, '-c', 'user.useConfigOnly=true') or
              _debian_author() or _git_author(root))
    if not author:
        raise errors.SegdelError(
            "the series needs an author; set git's user.name and user.email, "
            'or DEBFULLNAME and DEBEMAIL')
    return author


def _git_author(root: pathlib.Path, *options: str) -> Optional[str]:
    try:
        identity = subprocess.run(
            ['git', *options, 'var', 'GIT_AUTHOR_IDENT'], cwd=str(root),
            check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            encoding='utf-8').stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    name, address, _ = re.split(' <|> ', identity)
    return email.utils.formataddr((name, address))


def _debian_author() -> Optional[str]:
    full_name, given = (os.environb.get(name, b'').decode('utf-8', 'replace')
                        for name in (b'DEBFULLNAME', b'DEBEMAIL'))
    # Debian's tools also take "Name <address>" there.
    name, _, address = given.strip().rstrip('>').rpartition('<')
    name = full_name.strip() or name.strip().strip('"')
    return email.utils.formataddr((name, address)) if address else None


def _file_diff(name: str, old: Optional[str], new: str) -> str:
    return ''.join([
        f'diff --git a/{name} b/{name}\n',
        'new file mode 100644\n' if old is None else '',
        *(line if line.endswith('\n') else
          f'{line}\n\\ No newline at end of file\n'
          for line in difflib.unified_diff(
              diff.split_lines(old or ''), diff.split_lines(new),
              '/dev/null' if old is None else f'a/{name}', f'b/{name}'))])
