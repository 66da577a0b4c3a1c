"""The repositories and tenants that the scheduler loads."""

import os
import pathlib
import re
import shutil
import subprocess

import yaml

from tests import base
from tools import make_jobs

STAND_INS = pathlib.Path(__file__).parent / 'stand_ins'
OUR_PROJECT = 'x/neutron-segdel-tempest'
NEUTRON = 'openstack/neutron'
UPSTREAM_BRANCHES = ('master', *make_jobs.BRANCHES, 'unmaintained/2024.1')
SECOND_BRANCH = 'wip'
# An upstream project's jobs are in the stand-in of its base name, if any.
UPSTREAM = {
    'openstack/devstack': UPSTREAM_BRANCHES,
    'openstack/heat': UPSTREAM_BRANCHES,
    NEUTRON: UPSTREAM_BRANCHES,
    'openstack/requirements': UPSTREAM_BRANCHES,
    'openstack/tempest': ('master',),
}
BRANCHES = {**UPSTREAM, OUR_PROJECT: ('main',)}

# The tenants. In these two, our repository gates itself.
OURS = 'ours'
OURS_WITH_SECOND_BRANCH = 'ours-branched'
# As docs/zuul.md says. Our second branch has other jobs than main.
ADOPTER = 'third-party'
# The same, but it loads every branch of ours. The second is a copy of main.
ADOPTER_OF_ALL_BRANCHES = 'third-party-branched'
# It uses the template that needs no DevStack.
LAB_ADOPTER = 'third-party-lab'
# Neutron's check pipeline names each of our jobs.
EVERY_JOB = 'every-job'

DIVERGED_JOBS = [
    {'pragma': {'implied-branch-matchers': False}},
    {'job': {'name': 'neutron-segdel-stock', 'vars': {'diverged': True}}}]


def documented(kind):
    """The one stanza of this kind in the examples of docs/zuul.md."""
    blocks = re.findall(r'^```yaml\n(.*?)^```',
                        (base.CHECKOUT / 'docs/zuul.md').read_text(),
                        re.MULTILINE | re.DOTALL)
    [body] = [stanza[kind] for block in blocks
              for stanza in yaml.safe_load(block) if kind in stanza]
    return body


def our_jobs():
    """The names of the jobs in zuul.d that can run."""
    stanzas = [stanza for path in (base.CHECKOUT / 'zuul.d').iterdir()
               for stanza in yaml.load(path.read_text(), yaml.BaseLoader)]
    return sorted({stanza['job']['name'] for stanza in stanzas
                   if 'job' in stanza and 'abstract' not in stanza['job']})


class Repository:
    def __init__(self, path, branch):
        self.path = path
        (path / 'zuul.d').mkdir(parents=True)
        self.git('init', f'--initial-branch={branch}')

    def git(self, *args):
        subprocess.run(
            ['git', '-c', 'user.name=test', '-c', 'user.email=test@localhost',
             *args], cwd=self.path, check=True, stdout=subprocess.DEVNULL,
            env={'PATH': os.environ['PATH']})

    def write(self, name, stanzas):
        (self.path / 'zuul.d' / name).write_text(yaml.safe_dump(stanzas))

    def commit(self, copies=()):
        self.git('add', '.')
        self.git('commit', '--allow-empty', '--message=Test')
        for branch in copies:
            self.git('branch', branch)


def _stand_in(name):
    return yaml.safe_load((STAND_INS / f'{name}.yaml').read_text())


def _write_upstream(root):
    for project, (first, *others) in UPSTREAM.items():
        repository = Repository(root / project, first)
        name = repository.path.name
        if (STAND_INS / f'{name}.yaml').exists():
            repository.write('jobs.yaml', _stand_in(name))
        repository.commit(others)


def _write_ours(root, copies=()):
    """The work tree's files, so that an edit needs no commit to be tested."""
    repository = Repository(root / OUR_PROJECT, 'main')
    for name in ('zuul.d', 'playbooks', 'roles'):
        if (base.CHECKOUT / name).exists():
            shutil.copytree(base.CHECKOUT / name, repository.path / name,
                            dirs_exist_ok=True)
    repository.commit(copies)
    return repository


def _host(root):
    return 'opendev.org' if root.name == 'opendev' else f'{root.name}.test'


def write(folder):
    """Write the repositories and tenants.yaml; return zuul.conf's part."""
    root = folder / 'git'
    _write_upstream(root / 'opendev')

    # Each state of our repository is on a connection of its own.
    adopter = documented('tenant')
    [(connection, source)] = adopter['source'].items()
    _write_ours(root / 'one-branch')
    _write_ours(root / 'two-branches', [SECOND_BRANCH])
    diverged = _write_ours(root / connection)
    diverged.git('switch', '--quiet', '--create', SECOND_BRANCH)
    diverged.write('wip.yaml', DIVERGED_JOBS)
    diverged.commit()
    diverged.git('switch', '--quiet', 'main')

    def tenant(name, our_source, project=None):
        config = Repository(root / 'opendev' / f'config/{name}', 'master')
        config.write('base.yaml', _stand_in('config'))
        if project:
            config.write('project.yaml', [{'project': project}])
        config.commit()
        return {'tenant': {'name': name, 'source': {
            'opendev': {'config-projects': [f'config/{name}'],
                        'untrusted-projects': list(UPSTREAM)},
            **our_source}}}

    whole = {'untrusted-projects': [OUR_PROJECT]}
    jobs_only = {'untrusted-projects': [
        {OUR_PROJECT: {'include': ['job', 'project-template']}}]}
    (folder / 'tenants.yaml').write_text(yaml.safe_dump([
        tenant(OURS, {'one-branch': whole}),
        tenant(OURS_WITH_SECOND_BRANCH, {'two-branches': whole}),
        tenant(adopter['name'], {connection: source}, documented('project')),
        tenant(ADOPTER_OF_ALL_BRANCHES, {'two-branches': jobs_only},
               documented('project')),
        tenant(LAB_ADOPTER, {connection: source},
               {'name': NEUTRON, 'templates': ['neutron-segdel-lab-jobs']}),
        tenant(EVERY_JOB, {'one-branch': jobs_only},
               {'name': NEUTRON, 'check': {'jobs': our_jobs()}}),
    ], sort_keys=False))
    return ''.join(
        f'\n[connection {path.name}]\ndriver = git\n'
        f'baseurl = file://{path}\ncanonical_hostname = {_host(path)}\n'
        for path in root.iterdir())
