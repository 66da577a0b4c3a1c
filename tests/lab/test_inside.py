"""Run the tests of tests/lab/inside, each group in a lab of its own."""

from importlib import util
import os
import shutil
import sys

from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.lab.sources.releases import NEWEST
from tests import base
from tests.lab.inside import workbench
from tools.patch_queue import unit_tests

# The modules and classes that each lab runs. test_census.py wants them all.
GROUPS = {
    'patched': ['locking', 'leases', 'plugin', 'witness.Patched',
                'check.Patched', '.matrix.quick.Patched', 'routed_dhcp',
                'host_routes'],
    'lowest': ['lowest'],
    'stock': ['stock_scenarios', 'check.Safety', 'check_logins.Stock',
              'check_faults.Stock', 'check_servers', 'audit.Stock',
              'check.Stock', 'agent_dhcp'],
    'remedies': ['audit_remedies'],
    'drivers': ['audit_drivers'],
    'unfixed': ['witness.Unfixed', 'non_admin', 'extras.Unfixed',
                'check.Unfixed', 'check_faults.Unfixed'],
    'ovn': ['ovn', 'audit.Healthy', 'ovn_teardown'],
    'nova': ['workbench.Healthy', 'extras.Patched', 'inventory', 'retire'],
    'galera': ['.matrix.quick.Galera'],
    'tree': ['workbench.Workbench', 'restart'],
}


def names(group):
    return [util.resolve_name(f'.{name}', 'tests.lab.inside')
            for name in GROUPS[group]]


class InsideTest(base.TestCase):
    def run_inside(self, lab_options, group, **environ):
        result = self.segdel(
            'lab', *lab_options.split(), '--', sys.executable, '-m',
            'unittest', *names(group),
            env={**os.environ, **environ, 'PYTHONPATH': str(base.CHECKOUT)})
        self.assertRegex(result.stderr, r'Ran [1-9]\d* tests? in .*\n\nOK\n')

    def test_patched_newest_release(self):
        self.run_inside(f'--neutron {NEWEST}', 'patched')

    @base.long_only
    def test_lowest_versions(self):
        source, venv = self.tmp / 'source', self.tmp / 'lowest'
        # A build writes to its source.
        shutil.copytree(base.CHECKOUT, source,
                        ignore=shutil.ignore_patterns('.*'))
        python = environments.find_python(('3.10', '3.11', '3.12', '3.13'))
        environments.uv('venv', str(venv), f'--python={python}')
        environments.uv('pip', 'install', f'--python={venv}',
                        '--resolution=lowest-direct', f'{source}[cli]')
        self.run_inside(f'--neutron {NEWEST}', 'lowest',
                        LOWEST_ENVIRONMENT=str(venv))

    def test_stock_newest_release(self):
        self.run_inside(f'--neutron {NEWEST} --state stock', 'stock')

    def test_remedies(self):
        self.run_inside(f'--neutron {NEWEST} --state stock', 'remedies')

    @base.long_only
    def test_audit_with_other_drivers(self):
        with_ngs = unit_tests.environment(
            NEWEST, [f'neutron=={NEWEST}', 'networking-generic-switch'])
        self.run_inside(f'--neutron {NEWEST} --state stock', 'drivers',
                        NGS_ENVIRONMENT=str(with_ngs.path))

    def test_unfixed_default_release(self):
        self.run_inside('--state unfixed --with heat', 'unfixed')

    def test_ovn(self):
        self.run_inside(f'--neutron {NEWEST} --with ovn', 'ovn')

    def test_nova_heat_and_a_second_host(self):
        self.run_inside(f'--neutron {NEWEST} --with nova --with heat '
                        '--with second-host --with sriov', 'nova')

    def config(self):
        (self.tmp / 'mine.ini').write_bytes(workbench.CONFIG.encode())
        return self.tmp / 'mine.ini'

    def test_galera(self):
        self.run_inside(f'--neutron {NEWEST} --with galera', 'galera')

    def test_edited_tree_in_the_users_environment(self):
        tree = shutil.copytree(base.source_release(), self.tmp / 'tree')
        # The applier would refuse this.
        guard = tree / 'neutron/plugins/ml2/db.py'
        guard.write_text(guard.read_text().replace('is still bound',
                                                   'has my own words'))
        source = sources.Tree(str(tree), '')
        source.ensure()
        self.run_inside(f'--tree {tree} --env {source.prefix} --state as-is '
                        f'--debug --config {self.config()}', 'tree',
                        TREE=str(tree))
        self.assertEqual([], list(tree.rglob('*.pyc')))
