import configparser
import shlex

from neutron_segdel.lab.sources.releases import NEWEST
from tests import base

CHECKOUT = base.CHECKOUT


class TestCase(base.TestCase):
    def setUp(self):
        super().setUp()
        self.plugin = self.tmp / 'any-name'
        self.plugin.symlink_to(CHECKOUT)

    def devstack(self, action, localrc='', status=0, **variables):
        (self.tmp / 'localrc').write_text(localrc + '\n' + ''.join(
            f'{name}={shlex.quote(value)}\n'
            for name, value in variables.items()))
        return self.call(
            'bash', CHECKOUT / 'tests/devstack/stand_in.sh', action, self.tmp,
            self.plugin, status=status,
            env={'PATH': f'{base.SCRIPTS}:/usr/bin:/bin'})

    def stack(self, version=NEWEST, **kwargs):
        if not (self.tmp / 'neutron').exists():
            self.neutron_tree(version, 'neutron')
        return self.devstack('stack', **kwargs)

    def ini(self, name):
        found = configparser.ConfigParser(strict=False, interpolation=None,
                                          default_section='')
        found.read(self.tmp / 'etc' / name)
        return found
