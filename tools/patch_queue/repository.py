"""Between a range's patch files and the commits of a git repository."""

import os
import pathlib
import re
import shutil
import subprocess
from typing import NamedTuple

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import message as messages
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.upstream import export
from tools import pypi_trees
from tools.patch_queue import archive

# The tag on the commit that the queue sits on.
BASE = 'queue-base'
# Its commits must fit the most releases.
WIDEST_RANGE = '15.1-21'
# Which file a commit is stored in. It is in no patch file.
_TRAILER = re.compile(r'^Patch-Name: *(.*?) *\n', re.MULTILINE)
_NAME = re.compile(rf'({"|".join(topics.ALL)})/[\w-]+\.patch')


class _Commit(NamedTuple):
    id: str
    name: str
    message: str


def git(root: pathlib.Path, *args: str, stdin: str = '') -> str:
    done = subprocess.run(['git', *args], cwd=root, input=stdin.encode(),
                          capture_output=True)
    if done.returncode:
        raise errors.SegdelError(
            f'git failed in {root}:\n'
            + (done.stdout + done.stderr).decode(errors='replace').strip())
    return done.stdout.decode()


def import_queue(of: ranges.Range, root: pathlib.Path) -> None:
    if not (root / '.git').exists():
        _create(root, of.base)
    require_clean(root)
    if git(root, 'tag', '--list', BASE):
        raise errors.SegdelError(
            f'{root} has a queue already; export it, or drop it with "git '
            f'reset --hard {BASE} && git tag -d {BASE}"')
    author = git(root, 'var', 'GIT_AUTHOR_IDENT').rsplit(' ', 2)[0]
    git(root, 'tag', '--no-sign', BASE)
    # Where a patch does not apply, git says how to go on.
    git(root, 'am', '--whitespace=nowarn', '--keep-cr', stdin=''.join(
        _mail(path, author) for path in series.patch_files(of)))
    print(f'{len(series.patch_files(of))} commits are in {root}. Edit them '
          f'with "git rebase -i {BASE}".')


def _create(root: pathlib.Path, version: str) -> None:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise errors.SegdelError(
            f'{root} is not a git repository; name one of Neutron, or a new '
            'folder')
    git(pathlib.Path('/'), 'var', 'GIT_COMMITTER_IDENT')
    shutil.copytree(pypi_trees.fetch(version) / 'neutron', root / 'neutron',
                    ignore=shutil.ignore_patterns('__pycache__', 'locale'))
    git(root, 'init', '--quiet')
    git(root, 'add', '--force', '.')
    git(root, 'commit', '--quiet', f'--message=Neutron {version}')


def require_clean(root: pathlib.Path) -> None:
    busy = [name for name in ('rebase-apply', 'rebase-merge') if (
        root / git(root, 'rev-parse', '--git-path', name).strip()).exists()]
    if busy or git(root, 'status', '--porcelain', '--untracked-files=no'):
        raise errors.SegdelError(
            f'{root} has uncommitted changes, or a rebase or "git am" that is '
            'not finished; see "git status" there')


def _mail(path: pathlib.Path, author: str) -> str:
    header, rule, diffs = path.read_bytes().decode().partition('\n---\n')
    has_trailers = messages.split(header)[1]
    return (f'{export.SEPARATOR}\nFrom: {author}\n{header}\n'
            + ('' if has_trailers else '\n')
            + f'Patch-Name: {path.parent.name}/{path.name}{rule}{diffs}')


def export_queue(of: ranges.Range, root: pathlib.Path) -> None:
    if not (root / '.git').exists() or not git(root, 'tag', '--list', BASE):
        raise errors.SegdelError(
            f'{root} has no tag {BASE}; start with "tools/queue import"')
    require_clean(root)
    folder = series.QUEUE / of.name
    listed = series.patch_files(of) if (folder / 'series').exists() else ()
    paths, texts = [], {}
    for commit in _commits(root):
        # A backport stores only what no newer range has in a form that fits.
        stored = [series.QUEUE / each.name / commit.name for each in reversed(
            ranges.ALL[ranges.ALL.index(of):])]
        # Another file may fit this release, and not the rest of its range.
        stored.sort(key=lambda path: path.resolve() not in listed)
        path = next((path for path in stored
                     if path.exists() and _gives(path, root, commit)), None)
        if not path:
            path = folder / commit.name
            texts[path] = _patch_text(root, commit,
                                      _context_lines(of, root, commit))
        paths.append(path)
    texts[folder / 'series'] = ''.join(
        f'{os.path.relpath(path, folder)}\n' for path in paths)

    archive.write_queue(texts)


def _commits(root: pathlib.Path) -> list[_Commit]:
    commits: list[_Commit] = []
    for commit_id in git(root, 'rev-list', '--reverse',
                         f'{BASE}..HEAD').split():
        message = git(root, 'cat-file', 'commit',
                      commit_id).partition('\n\n')[2]
        names = _TRAILER.findall(message)
        if len(names) != 1 or not _NAME.fullmatch(names[0]) or any(
                names[0] == other.name for other in commits):
            raise errors.SegdelError(
                f'the commit "{message.splitlines()[0]}" needs one line '
                '"Patch-Name: TOPIC/NAME.patch", with a name of its own and '
                f'one of {", ".join(topics.ALL)}; reword or squash it with '
                f'"git rebase -i {BASE}". Nothing was written')
        commits.append(_Commit(commit_id, names[0],
                               _TRAILER.sub('', message).rstrip() + '\n'))
    if not commits:
        raise errors.SegdelError(
            f'{root} has no commit after {BASE}; check out the branch that '
            'has the queue. Nothing was written')
    return commits


def _gives(path: pathlib.Path, root: pathlib.Path, commit: _Commit) -> bool:
    """Whether applying the file to the commit's parent makes that commit."""
    files = series.load(path).diffs
    changes = git(root, 'diff-tree', '-r', '--name-status', '--no-commit-id',
                  commit.id).splitlines()
    if (series.load(path).message, sorted(changes)) != (commit.message, sorted(
            f'{"A" if file.is_new else "M"}\t{file.path}' for file in files)):
        return False

    def read(revision: str, file: diff.FileDiff) -> str:
        return git(root, 'cat-file', 'blob', f'{revision}:{file.path}')

    try:
        return all(
            file.apply(None if file.is_new else read(f'{commit.id}^', file))
            == read(commit.id, file) for file in files)
    except diff.Mismatch:
        return False


def _context_lines(of: ranges.Range, root: pathlib.Path,
                   commit: _Commit) -> int:
    """Return a context shorter than git's, so a file fits more releases."""
    paths = git(root, 'diff-tree', '-r', '--name-only', '--no-commit-id',
                commit.id).splitlines()
    quotes_stock = git(root, 'ls-tree', BASE, '--', *paths)
    return 1 if of.name == WIDEST_RANGE and quotes_stock else 2


def _patch_text(root: pathlib.Path, commit: _Commit, context: int) -> str:
    diffs = re.sub(r'(?m)^index \w+\.\.\w+.*\n', '', git(
        root, 'diff-tree', f'--unified={context}', '--no-commit-id',
        commit.id))
    is_whole = len(diff.parse(diffs)) == len(
        re.findall('(?m)^diff --git ', diffs)) > 0
    if not is_whole or re.search('(?m)^(new|deleted file) mode ', diffs):
        raise errors.SegdelError(
            f'{commit.name} must add or change text files, and can do nothing '
            'else: no removal, new mode, or empty or binary file. Edit that '
            'commit. Nothing was written')
    return f'Subject: [PATCH] {commit.message}---\n{diffs}'
