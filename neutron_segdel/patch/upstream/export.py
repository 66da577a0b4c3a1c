"""The commits that fit a tree, for "git am" and for quilt."""

import difflib
import email.utils
import hashlib
import os
import pathlib
import re
import subprocess
from typing import Dict
from typing import List
from typing import Optional
from typing import Tuple

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import message
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import applier
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.upstream import folder as folders
from neutron_segdel.patch.upstream import listing

# The first line by which git knows a mailbox of its own.
SEPARATOR = f'From {"0" * 40} Mon Sep 17 00:00:00 2001'


def plan_commits(found: inspection.Inspection, names: List[str],
                 folder: Optional[folders.Folder]) -> applier.Plan:
    """Plan the named commits, and those needed that the tree lacks."""
    in_topics = {listing.named(name).topic for name in names}
    for name in names:
        if found.has.get(name) in (None, 'upstream'):
            raise errors.SegdelError(
                f'upstream has merged {name}, and {found.root} has that code; '
                'leave it out' if name in found.has else
                f'{name} is for Neutron {listing.releases(name)}, and '
                f'{found.root} is Neutron {found.range.name}; leave it out, '
                'or name another tree')
    # A folder has its topics' whole series, so what it had stays.
    commits = series.with_needs(
        [commit for name in found.topics if name in in_topics
         for commit in found.topics[name].commits],
        [*names, *(folder.active if folder else ())])
    for commit in commits:
        if folder and commit.name in folder.commented_out:
            raise errors.SegdelError(
                f'{commit.name} is asked for or needed, but commented out of '
                f'{folder.files.root}/series. Nothing was changed. Delete '
                'that line, or comment out the commits that need it too')
    if folder or all(found.has[name] == 'yes' for name in names):
        return applier.plan_commits(found, found.without(*in_topics), commits)
    return applier.plan_commits(found, found.tree, [
        commit for commit in commits if found.has[commit.name] != 'yes'])


def mails(plan: applier.Plan, bugs: Dict[str, str],
          signs_off: bool) -> Dict[str, str]:
    """Format each commit as a mail, by file name, with exact line numbers.

    ``bugs`` has, by a commit's name, the number of the bug that it closes.
    """
    try:
        identity, before = _author(plan.base.root), plan.base
        author = email.utils.formataddr(identity)
    except UnicodeError:
        raise errors.SegdelError(
            "the author's name must be UTF-8, and the address ASCII; set "
            "git's user.name and user.email again, or DEBFULLNAME and "
            'DEBEMAIL') from None
    found: Dict[str, str] = {}
    for index, commit in enumerate(plan.commits, 1):
        after = before.apply(commit.diffs)
        number = sum(each.topic == commit.topic
                     for each in plan.commits[:index])
        trailers = ({'Closes-Bug': f'#{bugs[commit.name]}'}
                    if commit.name in bugs else {})
        # Neutron asks for these three, in this order.
        trailers['Assisted-By'] = 'a language model'
        if signs_off:
            trailers['Signed-off-by'] = '{} <{}>'.format(*identity)
        # The same each time, so that a second export updates the review.
        trailers['Change-Id'] = 'I' + hashlib.sha256(
            f'{author} {commit.name}'.encode()).hexdigest()[:40]
        found[f'segdel-{commit.topic}-{number:02}-{commit.name}.patch'] = (
            f'{SEPARATOR}\nFrom: {author}\n'
            f'Date: {email.utils.formatdate(localtime=True)}\n'
            f'Subject: [PATCH {index:02}/{len(plan.commits):02}] '
            f'{message.for_upstream(commit.message, trailers)}---\n' + ''.join(
                _file_diff(name, before.read(name), new or '')
                for name, new in after.changes_from(before).items()))
        before = after
    return found


def _author(root: pathlib.Path) -> Tuple[str, str]:
    """Return a name and a mail address."""
    author = (_git_author(root, '-c', 'user.useConfigOnly=true') or
              _debian_author() or _git_author(root))
    if not author:
        raise errors.SegdelError(
            "the series needs an author; set git's user.name and user.email, "
            'or DEBFULLNAME and DEBEMAIL')
    return author


def _git_author(root: pathlib.Path,
                *options: str) -> Optional[Tuple[str, str]]:
    try:
        identity = subprocess.check_output(
            ['git', *options, 'var', 'GIT_AUTHOR_IDENT'], cwd=str(root),
            stderr=subprocess.DEVNULL, encoding='utf-8')
    except (OSError, subprocess.CalledProcessError):
        return None
    name, address, _ = re.split(' <|> ', identity)
    return name, address


def _debian_author() -> Optional[Tuple[str, str]]:
    full_name, given = (os.environb.get(name, b'').decode()
                        for name in (b'DEBFULLNAME', b'DEBEMAIL'))
    name, address = email.utils.parseaddr(given)
    if given and '@' not in address:
        raise errors.SegdelError(
            'DEBEMAIL is no mail address; put a name that has a comma in '
            'double quotes, or in DEBFULLNAME')
    return (full_name or name, address) if given else None


def _file_diff(name: str, old: Optional[str], new: str) -> str:
    return ''.join([
        f'diff --git a/{name} b/{name}\n',
        'new file mode 100644\n' if old is None else '',
        *(line if line.endswith('\n') else
          f'{line}\n\\ No newline at end of file\n'
          for line in difflib.unified_diff(
              diff.split_lines(old or ''), diff.split_lines(new),
              '/dev/null' if old is None else f'a/{name}', f'b/{name}'))])
