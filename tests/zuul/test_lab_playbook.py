"""Real Ansible runs the lab job's playbook, on a source release from PyPI."""

import json
import os
import pathlib
import shutil
import sys

from neutron_segdel.lab import cache
from neutron_segdel.lab.sources import metadata
from neutron_segdel.lab.sources import resolver
from tests import base
from tests.zuul import test_playbooks


class LabPlaybookTest(base.TestCase):
    def build(self, neutron, status, *options):
        job = test_playbooks.frozen('lab')
        job['vars']['segdel_prove_options'] += options
        # The libraries of that release's date stand for its branch's.
        (pins := self.tmp / 'pins').mkdir()
        shutil.copy(resolver.environment(
            metadata.read(base.source_release()), '').lock,
            pins / 'upper-constraints.txt')
        projects = {}
        for name, folder in (('neutron', neutron), ('requirements', pins),
                             ('neutron-segdel-tempest', base.CHECKOUT)):
            (self.tmp / name).symlink_to(folder)
            projects[name] = {'short_name': name, 'src_dir': name}
        (self.tmp / 'variables.json').write_text(json.dumps({
            **job['vars'], 'zuul': {'projects': projects},
            'segdel_cache': str(cache.root()),
            'ansible_user_dir': str(self.tmp), 'ansible_become': False,
            'ansible_python_interpreter': sys.executable}))
        [playbook] = job['playbooks']
        return self.call(
            base.SCRIPTS / 'ansible-playbook', '--inventory=lab,',
            '--connection=local', '--extra-vars=@variables.json',
            base.CHECKOUT / playbook['path'], cwd=self.tmp, status=status,
            input='', env={**os.environ, 'LC_ALL': 'C.UTF-8',
                           'ANSIBLE_GATHERING': 'explicit'}).stdout

    def test_source_release_is_proved(self):
        tree = base.source_release()
        before = base.snapshot(tree)
        self.build(tree, test_playbooks.SUCCESS, '--rule=auto-delete',
                   '--rounds=1')
        [run] = json.loads(
            (self.tmp / 'zuul-output/logs/segdel.json').read_text())['runs']
        self.assertEqual(('as-is', {'auto-delete': 'holds'}),
                         (run['state'], run['rules']))
        self.assertTrue(before == base.snapshot(tree), 'the tree was changed')

    def test_no_verdict_fails_the_build(self):
        self.assertIn('name a Neutron checkout', self.build(
            pathlib.Path(sys.prefix, 'bin'), test_playbooks.FAILED_TASK))
