"""Real Ansible runs a frozen job's playbook on real Tempest results."""

import json
import os
import shutil
import sys

import ddt
import yaml

from neutron_segdel.verdicts import runner
from tests import base
from tests.zuul import scheduler
from tests.zuul import site
from tests.zuul import tempest_runs

SUCCESS = 0
FAILED_TASK = 2


def frozen(name):
    return scheduler.job(site.EVERY_JOB, site.NEUTRON, 'master',
                         f'neutron-segdel-{name}')


@ddt.ddt
class ScenariosPlaybookTest(base.TestCase):
    def write_tempest_folder(self, run, options):
        tempest = self.tmp / 'tempest'
        (tempest / 'etc').mkdir(parents=True)
        (tempest / '.tox/tempest').mkdir(parents=True)
        (tempest / '.tox/tempest/bin').symlink_to(base.SCRIPTS)
        if run:
            results = tempest_runs.get(run)
            (tempest / 'etc' / runner.CONFIG).write_text(
                (results / runner.CONFIG).read_text() + options)
            shutil.copy(results / runner.STREAM, tempest)

    def write_roles(self):
        """Upstream's roles do nothing here, unless they have a stand-in."""
        shutil.copytree(site.STAND_INS / 'roles', self.tmp / 'roles')
        lint = yaml.safe_load((base.CHECKOUT / '.ansible-lint').read_text())
        for name in lint['mock_roles']:
            (self.tmp / 'roles' / name).mkdir(exist_ok=True)

    def write_inventory(self, job, localrc):
        job['vars']['devstack_localrc'].update(localrc)
        (self.tmp / 'inventory.json').write_text(json.dumps({
            'tempest': {'hosts': {'controller': None}},
            'all': {'vars': {
                **job['vars'],
                'devstack_base_dir': str(self.tmp),
                'ansible_become': False,
                'ansible_connection': 'local',
                'ansible_python_interpreter': sys.executable}}}))

    def ansible(self, playbooks, status):
        return self.call(
            base.SCRIPTS / 'ansible-playbook', '--verbose', '--inventory',
            'inventory.json', *playbooks, cwd=self.tmp, status=status,
            input='', env={
                'PATH': os.environ['PATH'], 'HOME': str(self.tmp),
                'LANG': 'C.UTF-8', 'PYTHONDONTWRITEBYTECODE': '1',
                'ANSIBLE_GATHERING': 'explicit',
                'ANSIBLE_REMOTE_TMP': str(self.tmp / 'remote'),
                'ANSIBLE_ROLES_PATH':
                    f'{self.tmp}/roles:{base.CHECKOUT}/roles',
            }).stdout

    def build(self, job_name, run, status, options='', **localrc):
        """Return Ansible's output. ``options`` go into tempest.conf."""
        job = frozen(job_name)
        self.write_tempest_folder(run, options)
        self.write_roles()
        self.write_inventory(job, localrc)
        return self.ansible([base.CHECKOUT / play['path']
                             for play in job['playbooks']], status)

    def test_this_ansible_trips_over_devstack_localrc_as_zuuls_does(self):
        self.write_inventory(frozen('stock'), {})
        (self.tmp / 'read.yaml').write_text(yaml.safe_dump([{
            'hosts': 'all', 'tasks': [{'debug': {
                'msg': '{{ devstack_localrc.SEGDEL_NEUTRON_STATE }}'}}]}]))
        self.assertIn("'external_bridge_mtu' is undefined",
                      self.ansible(['read.yaml'], FAILED_TASK))

    @ddt.data(
        ('canary', 'red', SUCCESS, 'auto-delete: bug'),
        ('canary', 'green', FAILED_TASK, 'holds, where unfixed needs'),
        ('stock', 'red', FAILED_TASK, 'bug, where stock needs'),
        ('patched', 'green', SUCCESS, 'auto-delete: holds'),
        ('patched', 'skipped', FAILED_TASK, 'api_extensions lacks segment'))
    @ddt.unpack
    def test_verdict(self, job, run, status, said):
        output = self.build(job, run, status)
        self.assertIn(said, output.partition('TASK [Judge the run]')[2])
        self.assertIn(f'rescued={int(run == "red")}', output)

    def test_one_skip_among_passes_fails_the_job(self):
        output = self.build('heat', 'green', FAILED_TASK,
                            options='[segdel]\nheat = true\n')
        self.assertIn('test_stack_delete: skipped', output)
        self.assertIn('rescued=0', output)

    @ddt.data((' Unfixed ', 'red'), ('', 'green'))
    @ddt.unpack
    def test_state_is_read_as_the_plugin_reads_it(self, state, run):
        self.build('stock', run, SUCCESS, SEGDEL_NEUTRON_STATE=state)

    @ddt.data(('green', SUCCESS), ('red', FAILED_TASK))
    @ddt.unpack
    def test_tree_as_it_is(self, run, status):
        self.assertIn('auto-delete: ', self.build(
            'stock', run, status, SEGDEL_NEUTRON_STATE='as-is'))

    def test_canary_fails_if_tempest_left_no_results(self):
        output = self.build('canary', None, FAILED_TASK)
        self.assertRegex(output.partition('TASK [Judge the run]')[2],
                         'No tests in repository|No repository found')
