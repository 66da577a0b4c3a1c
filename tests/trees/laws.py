"""Run "segdel patch" on a generated tree, and name each law that it breaks."""

import collections
import contextlib
import functools
import io
import json
import pathlib
import shutil
import tempfile

from neutron_segdel import cli
from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from tests.trees import generator
from tools import pypi_trees


class Broken(Exception):
    pass


def require(holds, law):
    if not holds:
        raise Broken(law)


def segdel(root, *words):
    """Return the command's JSON, with all that it printed as "said"."""
    report = root.with_name('report.json')
    said = io.TextIOWrapper(io.BytesIO(), write_through=True)
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        cli.main(['patch', *words, str(root), f'--json={report}'])
    answer = json.loads(report.read_text())
    require('please report' not in answer['error'], answer['error'])
    return {**answer, 'said': said.buffer.getvalue().decode()}


def write(root, texts):
    shutil.rmtree(root, ignore_errors=True)
    if any(map(diff.is_optional, texts)):
        (root / 'releasenotes/notes').mkdir(parents=True)
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def read(root):
    return {str(path.relative_to(root)): path.read_text()
            for path in root.rglob('*') if path.is_file()}


@functools.lru_cache(maxsize=1)
def release(version):
    """Return the release's files that the applier reads, and its range."""
    root = pypi_trees.fetch(version)
    paths = {*(file.path for commit in archive.known().values()
               for file in commit.diffs),
             *(mark.split(': ')[0] for each in ranges.ALL
               for mark in each.marks)}
    texts = {path: (root / path).read_text() for path in paths
             if (root / path).exists()}
    with tempfile.TemporaryDirectory() as scratch:
        write(pathlib.Path(scratch, 'tree'), texts)
        return texts, ranges.BY_NAME[
            segdel(pathlib.Path(scratch, 'tree'), 'status')['range']]


def judge(version, seed):
    """Return "held" or "refused"; raise Broken, with the case."""
    texts, of = release(version)
    case = generator.generate(texts, of, f'{version} {seed}' if seed else 0)
    with tempfile.TemporaryDirectory() as scratch:
        root = pathlib.Path(scratch, 'tree')
        write(root, case.texts)
        try:
            before = _check_words(root, case, of)
            reverted = _check_revert(root, case)
            write(root, case.texts)
            return _check_action(root, case, before, reverted)
        except Broken as law:
            raise Broken(f'{version}, seed {seed}: {law}\n  {case}') from None


def _check_words(root, case, of):
    status = segdel(root, 'list')
    if case.edit and case.edit.kind == 'conflict':
        require(status['state'] == 'partial' and
                case.edit.path in segdel(root, 'status')['said'],
                'a conflict is not named')
        return status
    # A pre-release may have only just enough of its range's marks.
    require(status['range'] == of.name or case.edit and any(
        mark.split(': ', 1)[1] in case.edit.line for mark in of.marks),
        f'the range is {status["range"]}')
    require(case.commits or status['state'] == 'stock', 'stock is not stock')
    if case.is_today and status['range'] == of.name:
        require(status['state'] != 'outdated', "today's patch is outdated")
        for row in status['commits']:
            true = (['no'] if row['name'] not in case.commits else
                    ['yes', 'changed', 'no'] if case.edit else ['yes'])
            require(row['has'] in true, f'{row["name"]} is {row["has"]}')
    return status


def _check_revert(root, case):
    """Return the tree that "revert" gives, or None if it refuses."""
    edit, answer, texts = case.edit, segdel(root, 'revert'), read(root)
    if answer['exit_status']:
        require(texts == case.texts, 'a refused revert has changed the tree')
        require(edit and edit.path in answer['error'] and (
            edit.is_after_patch and case.commits or edit.kind == 'conflict'),
            f'revert says: {answer["error"]}')
        return None
    for path in {*texts, *case.stock}:
        if not (edit and edit.is_after_patch and edit.path == path):
            require(texts.get(path) == case.stock.get(path),
                    f'revert has not restored {path}')
        elif not diff.is_optional(path):
            _check_edit_alone(case.stock.get(path), texts.get(path), edit)
    return texts


def _check_edit_alone(stock, reverted, edit):
    def count(text):
        return collections.Counter(diff.split_lines(text or ''))

    is_kept = (count(reverted) + count(edit.line) ==
               count(stock) + count(edit.new))
    has_replaced_ours = (edit.kind in ('delete', 'rewrite') and
                         count(reverted) == count(stock) + count(edit.new))
    require(is_kept or has_replaced_ours,
            'revert has left some of the patch, or lost the edit')


def _check_action(root, case, before, reverted):
    answer, texts = segdel(root, *case.action), read(root)
    if answer['exit_status']:
        require(texts == case.texts, 'a refusal has changed the tree')
        # An earlier version of another topic may be in the way of --only.
        require(case.edit or '--only' in case.action and not case.is_today or
                not all(topic['fits'] for topic in before['topics'].values()),
            f'it is refused: {answer["error"]}')
        return 'refused'
    after = segdel(root, 'status')
    if '--only' in case.action:
        has = after['topics'][case.action[-1]]['state'] == 'patched'
    elif case.action == ['unfix']:
        has = after['said'].startswith(('unfixed', 'stock: affected'))
    else:
        has = after['state'] == 'patched'
    require(has, f'law 1: it reads {after["said"]}')
    require(not segdel(root, *case.action)['exit_status'] and
            read(root) == texts, 'law 2: a second run is not the same')
    is_refused = segdel(root, 'revert')['exit_status']
    require((None if is_refused else read(root)) == reverted,
            'law 3: revert gives another tree')
    require(after['range'] == before['range'], 'law 4: the range has changed')
    return 'held'
