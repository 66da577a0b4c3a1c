"""Edit, restart and test, in a lab that runs the tree at $TREE as it is."""

import os
import pathlib

from neutronclient.common import exceptions

from tests.lab.inside import base

TREE = pathlib.Path(os.environ.get('TREE', ''), 'neutron')
MIGRATIONS = TREE / 'db/migration/alembic_migrations/versions'


class RestartTest(base.TestCase):
    def refusal(self):
        network = self.create_network()
        segment = self.create_segment(network)
        self.create_port(network, 'lab')
        return str(self.assertRaises(exceptions.Conflict,
                                     self.api.delete_segment, segment))

    def add_migration(self):
        head = (MIGRATIONS / 'EXPAND_HEAD').read_text().strip()
        [newest] = MIGRATIONS.rglob(f'{head}*.py')
        newest.with_name('abc123_mine.py').write_text(
            f"from alembic import op\nrevision = 'abc123'\n"
            f"down_revision = '{head}'\n"
            "def upgrade(): op.execute('CREATE TABLE mine (id INT)')\n")

    def test_edits_take_effect_and_bad_ones_do_not_end_the_lab(self):
        guard = TREE / 'plugins/ml2/db.py'
        text = guard.read_text()
        self.assertIn('my own words', self.refusal())

        old = base.processes('neutron-')
        self.assertGreater(len(old), 2)

        guard.write_text('def (\n' + text)
        self.assertIn(f'"{guard}", line 1',
                      self.segdel('restart', status=2).stderr)
        self.assertIn('my own words', self.refusal())

        guard.write_text('import absent_module\n' + text)
        self.assertIn('absent_module', self.segdel('restart', status=2).stderr)

        guard.write_text(text.replace('my own words', 'other words'))
        self.add_migration()
        self.segdel('restart')
        self.assertEqual([], [process.cmdline() for process in old
                              if process.is_running()])
        self.assertIn('other words', self.refusal())
        self.assertEqual((), base.query('SELECT * FROM mine'))
        # The agents are back too.
        network = self.create_network('physnet0')
        self.create_subnet(network)
        self.dhcp_port(network)

    def test_tempest_lists_its_tests(self):
        self.assertIn('test_subnet_then_segment', self.call(
            'tempest', 'run', '--list-tests', '--regex', 'segment').stdout)
