import functools
import io
import os
import pathlib
import shutil
import subprocess
import sys
import sysconfig
from unittest import mock
import zlib

import fixtures
import hypothesis
import testtools
from testtools import content

from neutron_segdel import cli
from neutron_segdel.lab.sources import environments
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import archive
from tools import patch_texts
from tools import pypi_trees

CHECKOUT = pathlib.Path(__file__).parents[1]
SCRIPTS = pathlib.Path(sysconfig.get_path('scripts'))
SEGDEL = SCRIPTS / 'segdel'
SEGMENTS_PLUGIN = 'neutron/services/segments/plugin.py'
SEEDED = hypothesis.settings(derandomize=True, database=None, deadline=None,
                             max_examples=300)
# Set by "tools/test --long".
IS_LONG = bool(os.environ.get('SEGDEL_TEST_LONG'))


def sample(cases, *few):
    return cases if IS_LONG else few


def every(stride, cases):
    return sample(cases, *list(cases)[::stride])


def long_only(test):
    """Leave a test out, not merely skipped, unless the run has --long."""
    return test if IS_LONG else None


def git_environment():
    return {**os.environ, 'PYTHONDONTWRITEBYTECODE': '1',
            'GIT_CONFIG_GLOBAL': os.devnull, 'GIT_CONFIG_NOSYSTEM': '1',
            **{f'GIT_{who}_{field}': 'test@example.org'
               for who in ('AUTHOR', 'COMMITTER')
               for field in ('NAME', 'EMAIL')}}


def snapshot(root):
    """Return each file's checksum and mode. Whole files would crash stestr."""
    return {str(path.relative_to(root)): (zlib.crc32(path.read_bytes()),
                                          path.stat().st_mode)
            for path in root.rglob('*')
            if path.is_file() and '.git' not in path.relative_to(root).parts}


@functools.cache
def _patched_paths():
    return {file.path for commit in archive.known().values()
            for file in commit.diffs}


def archived(name):
    [path] = archive.FOLDER.glob(f'*/{name}*.patch')
    return path


def edit(path, old, new='edited'):
    text = path.read_text()
    assert old in text, f'{path} has no {old}'
    path.write_text(text.replace(old, new))


def source_release():
    """Fetch a source release with no lock that runs on Debian 12 and 13."""
    return pypi_trees.fetch_source('28.0.2')


class TestCase(testtools.TestCase):
    def setUp(self):
        super().setUp()
        self.tmp = pathlib.Path(self.useFixture(fixtures.TempDir()).path)

    def call(self, *argv, status=0, **kwargs):
        result = subprocess.run([str(word) for word in argv], text=True,
                                capture_output=True, timeout=1800, **kwargs)
        self.assertEqual(status, result.returncode,
                         result.stdout + result.stderr)
        return result

    def segdel(self, *args, status=0, **kwargs):
        if kwargs or args[0] not in ('patch', 'judge'):
            return self.call(SEGDEL, *args, status=status, **kwargs)
        # Starting Python would take longer than these commands do.
        out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True)
                    for _ in range(2))
        with mock.patch.multiple(sys, stdout=out, stderr=err), mock.patch(
                'signal.signal'):
            try:
                ended = cli.main([str(word) for word in args])
            except SystemExit as usage:
                ended = usage.code
        said = [stream.buffer.getvalue().decode() for stream in (out, err)]
        self.assertEqual(status, ended, ''.join(said))
        return subprocess.CompletedProcess(args, ended, *said)

    def attach(self, name, text):
        self.addDetail(name, content.text_content(text))

    def copy_of_project(self):
        """Return its applier's folder."""
        for package in ('neutron_segdel', 'tools'):
            shutil.copytree(CHECKOUT / package, self.tmp / package)
        return self.tmp / 'neutron_segdel/patch'

    def require_python(self, *versions):
        try:
            environments.find_python(versions)
        except environments.MissingPython as missing:
            self.skipTest(str(missing))

    def checkout(self, version, name='tree', state=states.STOCK):
        """Return a tree in that state, with a folder for release notes."""
        tree = self.neutron_tree(version, name)
        (tree / 'releasenotes/notes').mkdir(parents=True)
        patch_texts.write(tree, state)
        return tree

    def gnu_patch(self, tree, *paths):
        for path in paths:
            self.call('patch', '-p1', '--fuzz=0', '--no-backup-if-mismatch',
                      '-i', path, cwd=tree, umask=0o022)

    def neutron_tree(self, version, name='site packages'):
        """Copy the files of a PyPI release that the patch or plugin reads."""
        release, root = pypi_trees.fetch(version), self.tmp / name
        paths = {
            *_patched_paths(),
            'neutron/tests/unit/db/__init__.py',
            'neutron/plugins/ml2/managers.py',
            'neutron/conf/experimental.py',
            'neutron/tests/unit/agent/dhcp/__init__.py',
            'neutron/agent/dhcp/__init__.py',
            'neutron/tests/unit/extensions/__init__.py',
            'neutron/tests/unit/services/__init__.py',
            'neutron/plugins/ml2/drivers/linuxbridge/mech_driver/'
            'mech_linuxbridge.py'}
        for path in paths:
            if (release / path).exists():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(release / path, root / path)
        return root
