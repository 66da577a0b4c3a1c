"""Show that each hunk of the diff for upstream is needed.

Usage: python -m tools.check_hunks

Undoes one hunk at a time in a patched 29.0.0, and expects a failure of the
diff's own unit tests, or of the check for unused and undefined names.
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

from neutron_segdel import output
from neutron_segdel.lab import environments
from neutron_segdel.lab import releases
from neutron_segdel.patch import applier
from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

ENVIRONMENT = releases.get('29.0.0').environment
TEST_PACKAGES = ('ddt', 'oslotest', 'testresources', 'testscenarios',
                 'WebTest')
TESTS = 'neutron.tests.unit.services.segments.test_safe_delete'


def unused_or_undefined_name(root: pathlib.Path, path: str) -> str:
    ruff = pathlib.Path(sys.executable).with_name('ruff')
    done = subprocess.run([ruff, 'check', '-s', '--isolated', '--no-cache',
                           '--select=F401,F821', path], cwd=root)
    return 'an unused or undefined name' if done.returncode else ''


def failed_test(root: pathlib.Path) -> str:
    # Its own output, apart from what Neutron's threads print.
    done = subprocess.run(
        [ENVIRONMENT.program('python'), '-m', 'testtools.run', '-f', TESTS],
        cwd=root, capture_output=True, text=True,
        env={'PATH': os.environ['PATH'], 'PYTHONPATH': str(root / 'packages')})
    if not done.returncode:
        return ''
    name = re.search(r'(?:FAIL|ERROR): \S*\.(\w+)', done.stdout)
    return name[1] if name else done.stderr.splitlines()[-1]


def needs_a_test(path: str, hunk: diff.Hunk) -> bool:
    """It adds behaviour, where others move imports or remove old code."""
    added = set(hunk.new.splitlines()) - set(hunk.old.splitlines())
    return (not path.startswith(trees.OPTIONAL_FOLDERS) and
            'def _prevent' not in hunk.old and
            not all(line.startswith('from ') for line in added))


def main(root: pathlib.Path) -> int:
    ENVIRONMENT.ensure()
    environments.uv('pip', 'install', f'--target={root}/packages',
                    f'--python={ENVIRONMENT.path}',
                    f'--constraints={ENVIRONMENT.lock}', *TEST_PACKAGES)
    shutil.copytree(ENVIRONMENT.site_packages / 'neutron', root / 'neutron')
    applier.set_state(root, applier.PATCHED)
    if failure := failed_test(root):
        raise SystemExit(f'The whole diff fails: {failure}')

    rows = []
    for file in families.load('epoxy'):
        for number, hunk in enumerate([] if file.is_new else file.hunks, 1):
            alone = [file._replace(hunks=[hunk])]
            trees.Tree(root).revert(alone).save()
            rows.append([file.path, str(number),
                         failed_test(root) if needs_a_test(file.path, hunk)
                         else unused_or_undefined_name(root, file.path)])
            trees.Tree(root).apply(alone).save()
    print(output.table([['File', 'Hunk', 'Fails without it'], *rows]))
    return int(not all(failure for _, _, failure in rows))


if __name__ == '__main__':
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(pathlib.Path(scratch)))
