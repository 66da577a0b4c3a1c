import io
import socket
from unittest import mock

import ddt
import fixtures

from neutron_segdel import cli
from neutron_segdel.console import errors
from neutron_segdel.lab import cache
from neutron_segdel.lab.services import mariadb
from neutron_segdel.lab.sources import environments
from neutron_segdel.lab.sources.releases import NEWEST
from tests import base


@ddt.ddt
class SetUpTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.useFixture(fixtures.EnvironmentVariable(
            'SEGDEL_CACHE_DIR', str(self.tmp)))

    def test_interrupted_build_is_thrown_away(self):
        def interrupted(path):
            (path / 'half').touch()
            raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, cache.directory, 'a/b',
                          interrupted)
        path = cache.directory('a/b', lambda path: (path / 'whole').touch())
        self.assertEqual(['whole'], [p.name for p in path.glob('[!.]*')])
        self.assertEqual(path, cache.directory('a/b', interrupted))

    def test_mariadb_is_not_up_until_it_listens(self):
        self.patch(mariadb, 'SOCKET', self.tmp / 'socket')
        mariadb.start(lab := mock.Mock())
        is_up = lab.wait_for.call_args.args[-1]
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(mariadb.SOCKET))
            self.assertFalse(is_up())
            server.listen()
            self.assertTrue(is_up())

    def test_missing_python_has_a_remedy(self):
        self.assertIn('pyenv install 3.99', str(self.assertRaises(
            errors.SegdelError, environments.find_python, ('3.99',))))

    @ddt.data((['lab'], 'sudo'), (['prove'], 'sudo'),
              (['lab', '--neutron', '1.2'], 'one of 14.4.2'),
              (['prove', '--neutron', '1.2'], 'one of 14.4.2'),
              (['lab', f'--neutron={NEWEST}', '--with=linuxbridge'],
               'removed'),
              (['lab', '--with=ovn'], 'too old for --with ovn'),
              (['prove', '--neutron=25.2.3', '--with=linuxbridge',
                '--with=ovn'], 'leave one of the two out'),
              (['lab', '--with=nova'], 'too old for --with nova'),
              (['lab', '--with', 'swift'], "no 'swift'"))
    @ddt.unpack
    def test_refusal_is_one_line(self, argv, words):
        with mock.patch('os.geteuid', return_value=1000), mock.patch(
                'signal.signal'), mock.patch(
                    'sys.stderr', io.StringIO()) as stderr:
            self.assertEqual(2, cli.main(argv))
        [line] = stderr.getvalue().splitlines()
        self.assertIn(words, line)
        self.assertEqual([], list(self.tmp.iterdir()))

    @ddt.data(('prove --with ovn --with=galera --with heat', 'ovn\ngalera\n'),
              ('lab --tree ovn -- echo --with galera', ''))
    @ddt.unpack
    def test_extras_packages_are_installed_only_on_request(self, argv, wanted):
        self.assertEqual(wanted, self.call(
            'bash', '-c', 'source "$0"; extra_profiles "$@"',
            base.CHECKOUT / 'tools/setup.sh', *argv.split()).stdout)
