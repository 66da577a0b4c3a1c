"""A release, with some commits of any version of the patch, and one edit."""

import contextlib
import dataclasses
import random

from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics

EDITS = {
    'comment after': lambda line: f'{line.rstrip()}  # Local.\n',
    'comment before': lambda line: f'# Local.\n{line}',
    'rewrite': lambda line: 'local = True\n',
    'delete': lambda line: '',
    'conflict': lambda line: (
        f'<<<<<<< Updated upstream\n=======\n{line}>>>>>>> Stashed changes\n'),
}


@dataclasses.dataclass
class Edit:
    kind: str
    path: str
    line: str
    is_after_patch: bool

    @property
    def new(self):
        return EDITS[self.kind](self.line)


@dataclasses.dataclass
class Case:
    # Each is a text by its path. ``stock`` has any edit made before the patch.
    stock: dict = dataclasses.field(repr=False)
    texts: dict = dataclasses.field(repr=False)
    format: int
    is_today: bool
    commits: list
    edit: Edit | None
    action: list


def generate(release, of, seed):
    """Draw a case for a release. Seed 0 is the bare release, and "apply"."""
    draw = random.Random(seed)
    history = archive.history(of.name)
    number = draw.choice([len(history), draw.randint(1, len(history))])
    whole = [archive.known()[digest] for digest in history[number - 1]]
    share = draw.choice([0, 0.2, 0.6, 1, 1]) if seed else 0
    wanted = series.with_needs(
        whole, [each.name for each in whole if draw.random() < share])
    stock = dict(release)
    if draw.random() < 0.3:
        stock = {path: text for path, text in stock.items()
                 if not diff.is_optional(path)}
    when = draw.choice([None, 'before', 'after', 'after']) if seed else None
    edit = _edit(draw, stock, whole, of, False) if when == 'before' else None
    texts, commits = _patch(stock, wanted)
    if when == 'after':
        edit = _edit(draw, texts, commits or whole, of, True)
    action = draw.choice([
        ['apply'], ['apply'], ['unfix'],
        ['apply', '--only', draw.choice(series.queued(of)).topic],
        ['apply', '--only', topics.DELETE]]) if seed else ['apply']
    return Case(stock, texts, number, number == len(history),
                [each.name for each in commits], edit, action)


def _patch(stock, wanted):
    """Apply commits up to the first that does not fit, as quilt does."""
    texts, done = dict(stock), []
    has_tests = any(map(diff.is_optional, stock))
    with contextlib.suppress(diff.Mismatch):
        for commit in wanted:
            texts.update({file.path: file.apply(texts.get(file.path))
                          for file in (commit.diffs if has_tests
                                       else commit.code)})
            done.append(commit)
    return texts, done


def _edit(draw, texts, commits, of, is_after_patch):
    """Edit a line that a commit quotes or adds, or that marks the range."""
    places = [[tuple(mark.split(': ', 1)) for mark in of.marks]] + [
        [(file.path, line) for hunk in file.hunks
         for line in (hunk.old + hunk.new).splitlines() if line.strip()]
        for commit in commits for file in commit.diffs]
    for _ in range(100):
        # By diff first, so that the small ones get their share.
        path, part = draw.choice(draw.choice(places) or [('', '')])
        lines = diff.split_lines(texts.get(path, ''))
        if found := [at for at, line in enumerate(lines) if part in line]:
            at = draw.choice(found)
            edit = Edit(draw.choice(list(EDITS)), path, lines[at],
                        is_after_patch)
            texts[path] = ''.join([*lines[:at], edit.new, *lines[at + 1:]])
            return edit
    return None
