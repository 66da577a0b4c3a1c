"""The checks of Neutron's "tox -e pep8", on the files that the queue changes.

Its own tox runs them through pre-commit, which fetches them with git.
"""

import pathlib
import shutil
import subprocess

from neutron_segdel.console import progress
from neutron_segdel.patch import states
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from tools import patch_texts
from tools import pypi_trees
from tools.patch_queue import unit_tests

TOOLS = ('autopep8', 'flake8-import-order~=0.19.2', 'hacking', 'mypy',
         'pylint~=3.3', 'ruff', 'types-decorator', 'types-httplib2',
         'types-netaddr', 'types-psutil', 'types-PyMySQL', 'types-requests',
         'types-WebOb')


def check(of: ranges.Range, scratch: pathlib.Path) -> list[str]:
    root = shutil.copytree(pypi_trees.fetch_source(of.base), scratch / 'style')
    patch_texts.write(root, states.PATCHED)
    files = sorted({file.path for commit in series.queued(of)
                    for file in commit.diffs if file.path.endswith('.py')})
    code = [path for path in files if not path.startswith('neutron/tests/')]
    problems = []
    for command in (['flake8', *files],
                    ['ruff', 'check', '--no-cache', *files],
                    ['autopep8', '--diff', '--exit-code', *files],
                    ['pylint', '--rcfile=.pylintrc', *code],
                    ['mypy', '--follow-imports=silent', *code],
                    ['bash', 'tools/check_unit_test_structure.sh']):
        with progress.step(command[0]):
            problems += _complaints(of, root, command)
    return problems


def flake8(of: ranges.Range, root: pathlib.Path,
           files: list[str]) -> list[str]:
    """Run Neutron's flake8 on a copy of the release, with its tox.ini."""
    shutil.copy(pypi_trees.fetch_source(of.base) / 'tox.ini', root)
    return _complaints(of, root, ['flake8', '--jobs=1', *files])


def _complaints(of: ranges.Range, root: pathlib.Path,
                command: list[str]) -> list[str]:
    programs = unit_tests.environment(of.base, TOOLS).path / 'bin'
    done = subprocess.run(
        command, cwd=root, capture_output=True, text=True,
        env={'PATH': f'{programs}:/usr/bin:/bin', 'HOME': str(root.parent),
             'PYTHONPATH': str(root)})
    return [f'{command[0]}:\n{done.stdout}{done.stderr}'] * bool(
        done.returncode)
