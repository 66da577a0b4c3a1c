"""A write to a tree is all or nothing. These need root, for their mounts."""

import concurrent.futures
import fcntl
import os
import pathlib
import py_compile
import shutil
import struct
import subprocess
import sys

import ddt

from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch import states
from neutron_segdel.patch.tree import marks
from tests import base

OWNER, SERVICE = 4001, 4002
MODULE = 'neutron/services/segments/safe_delete.py'
# As "setfacl -m u:4002:r" stores it on a file of mode 0640.
ACL = struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *row) for row in (
    (1, 6, -1), (2, 4, SERVICE), (4, 4, -1), (16, 4, -1), (32, 0, -1)))
# The hard links keep a replaced file's space from being freed.
FULL_DISK = """
mount -t tmpfs -o size=8m tmpfs disk
cp -a tree disk/tree
cp -al disk/tree disk/cache
[ -z "$EXPORT" ] || "$@" --only delete
head -c $FREE /dev/zero >disk/spare
cp -a disk before
cat /dev/zero >disk/filler 2>/dev/null || rm disk/spare before/spare
"$@" && exit 9
rm disk/filler
diff -r before disk
"""


@ddt.ddt
class WritingTest(base.TestCase):
    def setUp(self):
        super().setUp()
        if os.geteuid():
            self.skipTest('needs root')
        self.tree = self.checkout(NEWEST)
        self.tmp.chmod(0o755)
        # Another user may be unable to read the checkout and its Python.
        self.applier = ['/usr/bin/python3', shutil.copytree(
            base.CHECKOUT / 'neutron_segdel', self.tmp / 'neutron_segdel'
        ) / 'patch']

    def give_away(self):
        for path in (self.tree, *self.tree.rglob('*')):
            os.chown(path, OWNER, SERVICE)
            path.chmod(0o750 if path.is_dir() else 0o640)

    def as_owner(self, action, groups=(SERVICE,), **kwargs):
        return self.call(*self.applier, action, self.tree, user=OWNER,
                         group=OWNER, extra_groups=groups, **kwargs)

    @ddt.data((30_000, ''), (250_000, ''), (600_000, ''), (30_000, 'export'))
    @ddt.unpack
    def test_disk_that_fills(self, free, export):
        (self.tmp / 'disk').mkdir()
        words = (['export', 'tree', '--to', 'disk/patches'] if export
                 else ['apply', 'disk/tree'])
        said = self.call(
            'unshare', '--mount', 'sh', '-ec', FULL_DISK, 'sh', *self.applier,
            *words, cwd=self.tmp, env={
                'PATH': os.environ['PATH'], 'FREE': str(free),
                'EXPORT': export, 'DEBEMAIL': 'test@example.org'}).stderr
        self.assertIn('No space left on device. Nothing was changed', said)

    def test_group_and_mode_stay(self):
        self.give_away()
        self.as_owner('apply')
        self.assertEqual(
            {(OWNER, SERVICE, 0o100640), (OWNER, SERVICE, 0o40750)},
            {(stat.st_uid, stat.st_gid, stat.st_mode)
             for stat in map(pathlib.Path.stat, self.tree.rglob('*'))})

    def test_group_that_cannot_be_kept(self):
        self.give_away()
        before = base.snapshot(self.tree)
        self.assertIn('group', self.as_owner('apply', (), status=2).stderr)
        self.assertEqual(before, base.snapshot(self.tree))

    def test_acl_stays(self):
        name = 'system.posix_acl_access'
        os.setxattr(self.tree / marks.GUARD_FILE, name, ACL)
        self.segdel('patch', 'apply', self.tree)
        for path in (marks.GUARD_FILE, MODULE):
            self.assertEqual(ACL, os.getxattr(self.tree / path, name))
        self.assertNotIn(name, os.listxattr(self.tree / base.SEGMENTS_PLUGIN))

    def test_bytecode_that_python_would_trust(self):
        self.give_away()
        bytecode = py_compile.compile(
            self.tree / marks.GUARD_FILE,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
        os.chmod(bytecode, 0o644)
        before = base.snapshot(self.tree)
        self.assertIn(f'trusting, {bytecode}',
                      self.as_owner('apply', status=2).stderr)
        self.assertEqual(before, base.snapshot(self.tree))
        self.segdel('patch', 'apply', self.tree)
        self.assertFalse(os.path.exists(bytecode))

    def test_second_action_waits_for_the_first(self):
        folder = os.open(self.tree, os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_EX)
        argv = [sys.executable, self.applier[1], 'apply', self.tree]
        with subprocess.Popen(argv, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as waiting:
            self.assertIn('waiting', waiting.stderr.readline())
            self.assertFalse((self.tree / MODULE).exists())
            os.close(folder)
            with concurrent.futures.ThreadPoolExecutor() as pool:
                list(pool.map(lambda _: self.call(*argv), range(3)))
        self.assertEqual(0, waiting.returncode)
        self.assertEqual(
            base.snapshot(self.checkout(NEWEST, 'all', states.PATCHED)),
            base.snapshot(self.tree))
