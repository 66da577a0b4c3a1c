"""What a range must pass: its unit tests, and for master a review's checks."""

from collections.abc import Sequence
import pathlib
import re
import tempfile

from neutron_segdel import errors
from neutron_segdel import output
from neutron_segdel import progress
from neutron_segdel import states
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import disk
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import tree as trees
from tools.patch_queue import style
from tools.patch_queue import unit_tests

# They test code that calls what the queue changes. The tests of the changed
# modules themselves are found by their names.
CALLERS = ('cmd.test_netns_cleanup', 'db.test_segments_db',
           'extensions.test_segment')
LARGE_CALLERS = ('db.test_agentschedulers_db', 'db.test_db_base_plugin_v2',
                 'plugins.ml2.test_port_binding')
# Their other classes repeat the whole API's tests, for most of an hour.
OWN_CLASSES = {
    'db.test_ipam_pluggable_backend': ('TestDbBasePluginIpam',),
    'plugins.ml2.test_plugin': ('TestML2Segments', 'TestMultiSegmentNetworks',
                                'TestMl2PortBindingHost'),
}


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
                problems += _check_commits(each, pathlib.Path(scratch))
    print(output.table(rows), *problems, sep='\n\n')
    return errors.BROKEN if problems else errors.HOLDS


def run_new(chosen: Sequence[ranges.Range]) -> int:
    rows, problems = [['Range', 'Release', 'Passed', 'Failed']], []
    for each in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            root = unit_tests.copy_release(each.base,
                                           pathlib.Path(scratch, 'patched'))
            applier.set_state(root, states.PATCHED)
            results = _run_new_tests(
                unit_tests.environment(each.base).program('python'), root,
                [file for commit in series.queued(each)
                 for file in commit.diffs if trees.is_optional(file.path)])
        failed = [result for result in results if result.status != 'success']
        rows.append([each.name, each.base, str(len(results) - len(failed)),
                     str(len(failed))])
        problems += [f'{each.name}: {result.test}\n{result.details}'
                     for result in failed]
    print(output.table(rows), *problems, sep='\n\n')
    return errors.BROKEN if problems else errors.HOLDS


def _test_range(of: ranges.Range, scratch: pathlib.Path,
                whole: bool) -> tuple[list[int], list[str]]:
    python = unit_tests.environment(of.base).program('python')
    root = unit_tests.copy_release(of.base, scratch / 'patched')
    applier.set_state(root, states.PATCHED)
    results = unit_tests.run(python, root, _test_names(of, root, whole))
    failed = [result for result in results if result.failed]

    on_stock_too = set()
    if failed:
        stock = unit_tests.copy_release(of.base, scratch / 'stock')
        on_stock_too = {result.test for result in unit_tests.run(
            python, stock, _test_names(of, stock, whole),
            only={result.test for result in failed}) if result.failed}
    for test in sorted(on_stock_too):
        progress.say(f'{test} fails on stock {of.base} too')
    problems = [f'{of.name}: {result.test}\n{result.details}'
                for result in failed if result.test not in on_stock_too]
    statuses = [result.status for result in results]
    return [statuses.count('success'), statuses.count('skip'),
            len(on_stock_too), len(problems)], problems


def _test_names(of: ranges.Range, root: pathlib.Path,
                whole: bool) -> list[str]:
    names = {_test_module(file.path) for commit in series.queued(of)
             for file in commit.diffs if file.path.endswith('.py')}
    names.update(CALLERS, OWN_CLASSES, LARGE_CALLERS if whole else ())
    names = {name for name in names if (
        root / f'{unit_tests.PACKAGE}.{name}'.replace('.', '/')
    ).with_suffix('.py').exists() and not name.endswith('__init__')}
    if not whole:
        names -= set(OWN_CLASSES)
        names.update(f'{module}.{name}' for module in OWN_CLASSES
                     for name in OWN_CLASSES[module])
    return [f'{unit_tests.PACKAGE}.{name}' for name in sorted(names)]


def _test_module(path: str) -> str:
    """The name of a file's tests, or its own if it has tests."""
    if not trees.is_optional(path):
        path = re.sub(r'([^/]+)$', r'test_\1', path)
    return re.sub(r'^neutron/(tests/unit/)?|\.py$', '', path).replace('/', '.')


def _check_commits(of: ranges.Range, scratch: pathlib.Path) -> list[str]:
    """After each commit its tests pass, and without its code one fails."""
    python = unit_tests.environment(of.base).program('python')
    root = unit_tests.copy_release(of.base, scratch / 'commits')
    rows, problems = [['Commit', 'New tests', 'Fail without its code']], []
    for commit in series.queued(of):
        name = f'{commit.topic}/{commit.name}'
        tests = [file for file in commit.diffs if trees.is_optional(file.path)]
        code = [file for file in commit.diffs if file not in tests]
        disk.replace(root, trees.Tree(root).apply(tests).files)
        before = _run_new_tests(python, root, tests)
        disk.replace(root, trees.Tree(root).apply(code).files)
        after = _run_new_tests(python, root, tests)

        failures = sum(result.failed for result in before)
        rows.append([name, str(len(after)), str(failures)])
        if not failures:
            problems.append(f'{name}: no test fails without its code')
        problems += [f'{name}: {result.test} is {result.status} after it\n'
                     f'{result.details}' for result in after
                     if result.status != 'success']
    print(output.table(rows), end='\n\n')
    return problems


def _run_new_tests(python: pathlib.Path, root: pathlib.Path,
                   files: list[diff.FileDiff]) -> list[unit_tests.Result]:
    def methods(text: str) -> set[str]:
        return set(re.findall(r'def (test_\w+)', text))

    new: dict[str, set[str]] = {}
    for file in files:
        new.setdefault(file.path, set()).update(
            *(methods(hunk.new) - methods(hunk.old) for hunk in file.hunks))
    modules = [f'{unit_tests.PACKAGE}.{_test_module(path)}'
               for path in new if new[path]]
    if not modules:
        return []
    return unit_tests.run(python, root, modules,
                          only=set().union(*new.values()))
