"""Run scenarios in this process, into a subunit stream."""

from collections.abc import Callable
from collections.abc import Iterable
from collections.abc import Iterator
import pathlib
from typing import Any
import unittest

import subunit
import testtools

from neutron_segdel.console import errors
from neutron_segdel.verdicts import results
from neutron_segdel_tempest import plugin


class _LazySuite(unittest.TestSuite):
    """Takes each test only when the one before it has ended."""

    _cleanup = False

    def __init__(self, tests: Iterable[unittest.TestCase]) -> None:
        super().__init__()
        self._source = tests

    def __iter__(self) -> Iterator[unittest.TestCase]:
        return iter(self._source)


def load(tempest_conf: pathlib.Path) -> list[Any]:
    """Load the scenarios that this configuration calls for."""
    expected = results.expected_scenarios(tempest_conf)
    folder, top = plugin.SegdelPlugin().load_tests()
    loader = unittest.TestLoader()
    suite = loader.discover(folder, top_level_dir=top)
    if loader.errors:
        raise errors.SegdelError(
            f'cannot load the scenarios: {loader.errors[0]}')
    return [test for test in testtools.iterate_tests(suite)
            if test._testMethodName in expected]


def play(tests: Iterable[unittest.TestCase], stream: pathlib.Path,
         on_result: Callable[[str, str], None]) -> None:
    """Call ``on_result`` with each scenario and its outcome, as they come."""
    def after_test(test: Any) -> None:
        if result := results.of_test(test):
            on_result(result.scenario, result.outcome)

    # A packet is one appended write, so processes can share the stream.
    with stream.open('ab', buffering=0) as file:
        recorder: Any = testtools.ExtendedToStreamDecorator(
            testtools.CopyStreamResult([subunit.StreamResultToBytes(file),
                                        testtools.StreamToDict(after_test)]))
        recorder.startTestRun()
        _LazySuite(tests).run(recorder)
        recorder.stopTestRun()
