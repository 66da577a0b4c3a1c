"""Run a commit's unit tests with only the commits that it says it needs."""

from collections.abc import Sequence
from concurrent import futures
import pathlib
import tempfile
import threading

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.console import tables
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import disk
from neutron_segdel.patch.tree import files as trees
from neutron_segdel.patch.upstream import listing
from tools import pypi_trees
from tools.patch_queue import selection
from tools.patch_queue import style
from tools.patch_queue import unit_tests


def run(names: Sequence[str]) -> int:
    """Test each commit with only its needs; by default, all of master's."""
    commits = list(map(listing.named, names)) or series.queued(ranges.MASTER)
    workers = min(len(commits), unit_tests.CORES)
    with tempfile.TemporaryDirectory() as scratch, futures.ThreadPoolExecutor(
            workers) as pool:
        proofs = list(pool.map(lambda commit: _prove(
            commit, pathlib.Path(scratch, str(threading.get_ident())),
            unit_tests.CORES // workers), commits))
    problems = [f'{proof.commit.name}: {problem}' for proof in proofs
                for problem in proof.problems]
    print(tables.markdown([
        ['Commit', 'New tests', 'Fail without its fix', "Its modules' tests"],
        *(proof.row for proof in proofs)]),
        *problems, sep='\n\n')
    return errors.BROKEN if problems else errors.HOLDS


def _prove(commit: series.Commit, scratch: pathlib.Path,
           cores: int) -> 'Proof':
    proof = Proof(commit, scratch)
    try:
        proof.run(cores)
    except diff.Mismatch as mismatch:
        proof.problems.append(f'with only its needs, it does not fit '
                              f'{mismatch}')
    # The next commit takes the same copy, for its bytecode.
    proof.write([], [])
    progress.say(f'{commit.name}: {"failed" if proof.problems else "holds"}')
    return proof


class Proof:
    def __init__(self, commit: series.Commit, scratch: pathlib.Path) -> None:
        self.commit = commit
        self.problems: list[str] = []
        self.row = [commit.name, '', '', '']
        self._range = listing.ranges_with(commit.name)[-1]
        self._root = scratch / self._range.name
        if not self._root.exists():
            unit_tests.copy_release(self._range.base, self._root)
        self._python = unit_tests.environment(self._range.base).program(
            'python')
        self._stock = trees.Tree(pypi_trees.fetch(self._range.base))
        self._written = self._stock
        needs = series.with_needs(series.queued(self._range), [commit.name])
        # Gerrit tests a commit without those that come after it.
        self._needs = needs[:needs.index(commit)]
        self._tests = [file for file in commit.diffs
                       if diff.is_optional(file.path)]
        self._added = selection.added(self._tests)

    def run(self, cores: int) -> None:
        self.write(self._needs, self._tests)
        failing = sum(result.failed for result in self._run(self._added))
        if not failing:
            self.problems.append('no test fails without its fix')

        self.write(self._needs, self.commit.diffs)
        results = unit_tests.run(
            self._python, self._root,
            selection.of_modules(self.commit.diffs, self._root), cores=cores)
        ran = {result.method for result in results}
        results += self._run({method: module for method, module
                              in self._added.items() if method not in ran})
        self.problems += self._flake8() + [
            f'{result.test} is {result.status}\n{result.details}'
            for result in results if result.failed or
            result.method in self._added and result.status != 'success']

        self.row[1:] = map(str, (len(self._added), failing, len(results)))

    def write(self, needs: list[series.Commit],
              own: Sequence[diff.FileDiff]) -> None:
        wanted = self._stock.apply(
            [*(file for commit in needs for file in commit.diffs), *own])
        disk.replace(self._root, wanted.changes_from(self._written))
        self._written = wanted

    def _run(self, methods: dict[str, str]) -> list[unit_tests.Result]:
        return selection.run_methods(self._python, self._root, methods)

    def _flake8(self) -> list[str]:
        if self._range != ranges.MASTER:
            return []
        return style.flake8(self._range, self._root, [
            file.path for file in self.commit.diffs
            if file.path.endswith('.py')])
