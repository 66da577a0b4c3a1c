"""What a range must pass: its unit tests, and for master a review's checks."""

from collections.abc import Sequence
import pathlib
import tempfile

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.console import tables
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from tools import patch_texts
from tools.patch_queue import selection
from tools.patch_queue import style
from tools.patch_queue import unit_tests


def run(chosen: Sequence[ranges.Range], whole: bool) -> int:
    rows = [['Range', 'Release', 'Passed', 'Skipped', 'Fail on stock too',
             'Failed']]
    problems = []
    for each in chosen:
        with tempfile.TemporaryDirectory() as scratch, progress.step(
                f'{each.name} tested'):
            counts, failures = _test_range(each, pathlib.Path(scratch), whole)
            rows.append([each.name, each.base, *map(str, counts)])
            problems += failures
            if each == ranges.MASTER:
                problems += style.check(each, pathlib.Path(scratch))
    print(tables.markdown(rows), *problems, sep='\n\n')
    return errors.BROKEN if problems else errors.HOLDS


def run_new(chosen: Sequence[ranges.Range]) -> int:
    rows, problems = [['Range', 'Release', 'Passed', 'Failed']], []
    for each in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            root = unit_tests.copy_release(each.base,
                                           pathlib.Path(scratch, 'patched'))
            patch_texts.write(root, states.PATCHED)
            results = selection.run_methods(
                unit_tests.environment(each.base).program('python'), root,
                selection.added(_diffs(each)))
        failed = [result for result in results if result.status != 'success']
        rows.append([each.name, each.base, str(len(results) - len(failed)),
                     str(len(failed))])
        problems += [f'{each.name}: {result.test}\n{result.details}'
                     for result in failed]
    print(tables.markdown(rows), *problems, sep='\n\n')
    return errors.BROKEN if problems else errors.HOLDS


def _diffs(of: ranges.Range) -> list[diff.FileDiff]:
    return [file for commit in series.queued(of) for file in commit.diffs]


def _test_range(of: ranges.Range, scratch: pathlib.Path,
                whole: bool) -> tuple[list[int], list[str]]:
    python = unit_tests.environment(of.base).program('python')
    root = unit_tests.copy_release(of.base, scratch / 'patched')
    patch_texts.write(root, states.PATCHED)
    results = unit_tests.run(python, root,
                             selection.of_modules(_diffs(of), root, whole))
    failed = [result for result in results if result.failed]

    on_stock_too = set()
    if failed:
        stock = unit_tests.copy_release(of.base, scratch / 'stock')
        on_stock_too = {result.test for result in unit_tests.run(
            python, stock, selection.of_modules(_diffs(of), stock, whole),
            only={result.test for result in failed}) if result.failed}
    for test in sorted(on_stock_too):
        progress.say(f'{test} fails on stock {of.base} too')
    problems = [f'{of.name}: {result.test}\n{result.details}'
                for result in failed if result.test not in on_stock_too]
    statuses = [result.status for result in results]
    return [statuses.count('success'), statuses.count('skip'),
            len(on_stock_too), len(problems)], problems
