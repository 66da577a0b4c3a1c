"""Show that each hunk of the diff for upstream is needed.

Usage: python -m tools.check_hunks

Undoes one hunk at a time in a patched 29.0.0, and expects a failure of the
diff's own unit tests, or of the check for unused and undefined names.
"""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from neutron_segdel import output
from neutron_segdel.lab import environments
from neutron_segdel.lab import releases
from neutron_segdel.patch import applier
from neutron_segdel.patch import families
from neutron_segdel.patch import tree as trees

ENVIRONMENT = releases.get('29.0.0').environment
TEST_PACKAGES = ('ddt', 'oslotest', 'testresources', 'testscenarios',
                 'WebTest')
TESTS = 'neutron.tests.unit.services.segments.test_safe_delete'


def first_failure(root: pathlib.Path, path: str) -> str:
    ruff = pathlib.Path(sys.executable).with_name('ruff')
    if subprocess.run([ruff, 'check', '-s', '--isolated', '--no-cache',
                       '--select=F401,F821', path], cwd=root).returncode:
        return 'an unused or undefined name'
    module = TESTS
    if path.startswith(trees.OPTIONAL_FOLDERS):
        module = path.removesuffix('.py').replace('/', '.')
    said = subprocess.run(
        [ENVIRONMENT.program('python'), '-m', 'unittest', '-f', module],
        cwd=root, capture_output=True, text=True,
        env={'PATH': os.environ['PATH'], 'PYTHONPATH': str(root / 'packages')}
    ).stderr
    return next((line.split()[1] for line in said.splitlines()
                 if line.startswith(('FAIL: ', 'ERROR: '))), '')


def main(root: pathlib.Path) -> int:
    ENVIRONMENT.ensure()
    environments.uv('pip', 'install', f'--target={root}/packages',
                    f'--python={ENVIRONMENT.path}',
                    f'--constraints={ENVIRONMENT.lock}', *TEST_PACKAGES)
    shutil.copytree(ENVIRONMENT.site_packages / 'neutron', root / 'neutron')
    applier.set_state(root, applier.PATCHED)
    if failure := first_failure(root, families.GUARD_FILE):
        raise SystemExit(f'The whole diff fails: {failure}')

    rows = []
    for file in families.load('epoxy'):
        for number, hunk in enumerate([] if file.is_new else file.hunks, 1):
            alone = [file._replace(hunks=[hunk])]
            trees.Tree(root).revert(alone).save()
            rows.append([file.path, str(number),
                         first_failure(root, file.path)])
            trees.Tree(root).apply(alone).save()
    print(output.table([['File', 'Hunk', 'Fails without it'], *rows]))
    return int(not all(failure for _, _, failure in rows))


if __name__ == '__main__':
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(pathlib.Path(scratch)))
