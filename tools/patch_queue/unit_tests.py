"""Neutron's own unit tests, on a copy of a release."""

from collections.abc import Collection
from collections.abc import Sequence
from concurrent import futures
import dataclasses
import io
import json
import os
import pathlib
import shutil
import subprocess
from typing import Any

import subunit
import testtools

from neutron_segdel.console import errors
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import metadata as metadata_files
from neutron_segdel.lab.sources import resolver
from tools import pypi_trees

PACKAGE = 'neutron.tests.unit'
CORES = len(os.sched_getaffinity(0))
_REQUIREMENTS = ('ddt', 'mock', 'oslotest', 'python-subunit', 'testresources',
                 'testscenarios', 'WebTest')
# On 3.9, this release's eventlet hangs in the first subprocess that it starts.
_PYTHONS = {'26.0.3': '>=3.11'}
_RUNNER = """
# First, as each may have eventlet patch the standard library, and a later
# patching breaks the locks that were made meanwhile.
import neutron.tests.unit, neutron.tests.common
import gc, io, json, sys, unittest
import subunit, testtools
# On 22, some tests count on an earlier one having registered these.
from neutron.common import config
getattr(config, 'register_common_config_options', lambda: None)()
# At its default threshold, the collector takes much of a test's time.
gc.set_threshold(50000)
names, only, index, workers = json.load(sys.stdin)
loader = unittest.TestLoader()
suite = loader.loadTestsFromNames(names)
if loader.errors:
    sys.exit(loader.errors[0])
ids = sorted({test.id() for test in testtools.iterate_tests(suite)})
ids = [each for each in ids
       if not only or set(only) & {each, each.rpartition('.')[2]}]
ids = ids[index::workers]
# Under eventlet, subunit hangs on a stream that is a pipe.
stream, out = io.BytesIO(), sys.stdout.buffer
result = testtools.ExtendedToStreamDecorator(
    subunit.StreamResultToBytes(stream))
result.startTestRun()
for each in ids:
    result.status(test_id=each, test_status='inprogress')
try:
    testtools.testsuite.filter_by_ids(suite, ids).run(result)
finally:
    out.write(stream.getvalue())
    out.flush()
"""


@dataclasses.dataclass(frozen=True)
class Result:
    test: str
    status: str
    details: str

    @property
    def method(self) -> str:
        return self.test.rpartition('.')[2]

    @property
    def failed(self) -> bool:
        return self.status not in ('success', 'skip', 'xfail')


def environment(version: str,
                extra: Sequence[str] = _REQUIREMENTS
                ) -> environments.Environment:
    """Resolve the release's and its tests' requirements, as of its date."""
    metadata = metadata_files.read(pypi_trees.fetch(version))
    found = resolver.environment(dataclasses.replace(
        metadata, requirements=[*metadata.requirements, *extra],
        requires_python=_PYTHONS.get(version, metadata.requires_python)), '')
    found.ensure()
    return found


def copy_release(version: str, root: pathlib.Path) -> pathlib.Path:
    """Copy a release, with the metadata that has its entry points."""
    shutil.copytree(pypi_trees.fetch(version), root)
    (root / 'releasenotes/notes').mkdir(parents=True)
    return root


def run(python: pathlib.Path, root: pathlib.Path, names: Sequence[str],
        only: Collection[str] = (), cores: int = CORES) -> list[Result]:
    """Run those modules or classes.

    ``only`` picks tests from them, by their ids or their methods' names.
    """
    # A process takes as long to start as a few tests take to run.
    workers = min(cores, len(only) // 10 + 1) if only else cores
    with futures.ThreadPoolExecutor(workers) as pool:
        return [result for share in pool.map(
            lambda index: _run(python, root,
                               [names, list(only), index, workers]),
            range(workers)) for result in share]


def _run(python: pathlib.Path, root: pathlib.Path,
         share: list[Any]) -> list[Result]:
    done = subprocess.run(
        [python, '-c', _RUNNER], input=json.dumps(share).encode(), cwd=root,
        capture_output=True,
        env={'PATH': os.environ['PATH'], 'LANG': 'C.UTF-8',
             'PYTHONPATH': str(root), 'OS_TEST_TIMEOUT': '180',
             **dict.fromkeys(('OS_LOG_CAPTURE', 'OS_STDOUT_CAPTURE',
                              'OS_STDERR_CAPTURE'), 'true')})
    tests: list[Any] = []
    collector = testtools.StreamToDict(tests.append)
    collector.startTestRun()
    subunit.ByteStreamToStreamResult(
        io.BytesIO(done.stdout), non_subunit_name='stdout').run(collector)
    collector.stopTestRun()
    if done.returncode:
        raise errors.SegdelError(
            f'cannot run the tests in {root}:\n'
            + (done.stdout + done.stderr).decode(errors='replace')[-3000:])
    return [Result(test['id'], test['status'], ''.join(
        detail.as_text() for name, detail in test['details'].items()
        if name.startswith('traceback'))) for test in tests
        if test['id']]
