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
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import disk
from neutron_segdel.patch import guard
from neutron_segdel.patch import inspection
from neutron_segdel.patch import listing
from neutron_segdel.patch import message
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

# The first line by which git knows a mailbox of its own.
SEPARATOR = f'From {"0" * 40} Mon Sep 17 00:00:00 2001'
_OUR_FILE = re.compile(r'segdel-([a-z]+)-\d\d-([\w-]+)\.patch')
# A name and a mail address.
_Identity = Tuple[str, str]


def plan_commits(found: inspection.Inspection, names: List[str],
                 folder: Optional[pathlib.Path]) -> applier.Plan:
    """Those commits, and what they need that the reader lacks."""
    had = found.commits_had()
    for name in names:
        _require_wanted(found, name, had.get(name))
    in_topics = {listing.named(name).topic for name in names}
    # A folder has its topics' whole series, so what it had stays.
    earlier = [match.group(2) for path in folder.glob('*.patch')
               for match in [_OUR_FILE.match(path.name)] if match
               ] if folder else []
    commits = series.with_needs(
        [commit for name in found.topics if name in in_topics
         for commit in found.topics[name].commits], names + earlier)
    if folder or all(had[name] == 'yes' for name in names):
        base = found.without(*in_topics,
                             *[topics.UNFIX] * (topics.DELETE in in_topics))
    else:
        base = found.disk
        commits = [commit for commit in commits if had[commit.name] != 'yes']
    try:
        if found.upstream_fix is None and any(commit.name == guard.COMMIT
                                              for commit in commits):
            raise guard.UNKNOWN
        commits = inspection.fitted(commits, base)
    except diff.Mismatch as mismatch:
        raise errors.SegdelError(
            f'{base.root} does not fit, at {mismatch}. If it has a text of '
            'the patch, "revert" it; else restore that file from git or its '
            'package') from None
    return applier.Plan(base, commits, base.apply(
        file for commit in commits for file in commit.diffs))


def _require_wanted(found: inspection.Inspection, name: str,
                    has: Optional[str]) -> None:
    listing.named(name)
    if has == 'upstream':
        raise errors.SegdelError(
            f'upstream has merged {name}, and {found.disk.root} has that '
            'code; leave it out')
    if not has:
        raise errors.SegdelError(
            f'{name} is for Neutron {listing.releases(name)}, and '
            f'{found.disk.root} is in the range {found.range.name}; leave it '
            'out, or name another tree')


def mails(plan: applier.Plan, bugs: Dict[str, str],
          signs_off: bool) -> Dict[str, str]:
    """By file name. The diffs are made anew, so that they need no offset.

    ``bugs`` has, by a commit's name, the number of the bug that it closes.
    """
    identity, before = _author(plan.base.root), plan.base
    author = email.utils.formataddr(identity)
    found: Dict[str, str] = {}
    for index, commit in enumerate(plan.commits, 1):
        after = before.apply(commit.diffs)
        number = 1 + list(map(_topic, found)).count(commit.topic)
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


def write_folder(folder: pathlib.Path, commits: Dict[str, str]) -> None:
    """Replace an earlier export of these topics, and keep everything else."""
    exported = set(map(_topic, commits))
    lines = (trees.Tree(folder).read('series') or '').splitlines()
    place = next((index for index, line in enumerate(lines)
                  if _topic(line) in exported), len(lines))
    lines[place:] = [*commits, *(line for line in lines[place:]
                                 if _topic(line) not in exported)]
    earlier = [path.name for path in folder.glob('*.patch')
               if _topic(path.name) in exported]
    disk.replace(folder, {**dict.fromkeys(earlier), **commits,
                          'series': '\n'.join(lines) + '\n'})


def _topic(entry: str) -> Optional[str]:
    match = _OUR_FILE.match(entry.strip())
    return match.group(1) if match else None


def _author(root: pathlib.Path) -> _Identity:
    author = (_git_author(root, '-c', 'user.useConfigOnly=true') or
              _debian_author() or _git_author(root))
    if not author:
        raise errors.SegdelError(
            "the series needs an author; set git's user.name and user.email, "
            'or DEBFULLNAME and DEBEMAIL')
    return author


def _git_author(root: pathlib.Path, *options: str) -> Optional[_Identity]:
    try:
        identity = subprocess.run(
            ['git', *options, 'var', 'GIT_AUTHOR_IDENT'], cwd=str(root),
            check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            encoding='utf-8').stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    name, address, _ = re.split(' <|> ', identity)
    return name, address


def _debian_author() -> Optional[_Identity]:
    full_name, given = (os.environb.get(name, b'').decode('utf-8', 'replace')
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
