"""A lab whose servers a history restarts at will. Each backend adds to it."""

import dataclasses
import subprocess

from neutron_segdel.lab import runtime
from neutron_segdel.lab import services
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import neutron
from tests.lab.histories import player
from tests.lab.histories import texts


@dataclasses.dataclass
class Wanted:
    servers: str
    scheduling: str = 'automatic'
    switches: str = 'per-network'
    agents_per_network: str = '2'


class Cloud:
    EXTRAS = ()
    SHORTCUTS = ()
    PLAYER = player.Player
    SERVER_SETTINGS = """\
[DEFAULT]
# Or a killed agent would count as dead in one run, and not in a quicker one.
agent_down_time = 3600
network_auto_schedule = {automatic}
dhcp_agents_per_network = {agents_per_network}
[ovn]
logical_switch_per_vlan_segment = {per_segment}
"""
    # The hosts whose agents' logs tell whether they are at rest.
    agent_hosts = ()

    def __init__(self, spec, logs):
        self.settings, self.wanted = {}, Wanted(spec.state)
        self._configure_servers()
        self.lab = runtime.Lab(spec, logs, services.select(spec))
        self.lab.overrides = self.settings
        self.session = keystone.session()
        # They were started without the shortcuts.
        self._running = None

    def request(self, method, path, body=None):
        return self.session.request(f'{neutron.URL}/v2.0/{path}', method,
                                    json=body, raise_exc=False)

    def get(self, kind, query):
        response = self.request('GET', f'{kind}?{query}')
        response.raise_for_status()
        return response.json()[kind]

    def call(self, host, *argv, stdin=''):
        return subprocess.run(
            [*self.lab.hosts[host].enter, *argv], input=stdin, text=True,
            stdout=subprocess.PIPE, check=True).stdout

    def begin(self, text, steps):
        """Start afresh and take those steps. "patched" now means ``text``."""
        self.text, self.wanted = text, Wanted(text)
        self.reset()
        self.take(*steps)

    def reset(self):
        """Forget the last batch."""

    def tidy(self):
        """Called whenever Neutron has come to rest."""

    def observe(self, networks, pool, wait_for_rest):
        """Write into their records what a user can see of them."""
        raise NotImplementedError

    def note_leftovers(self, deleted):
        raise NotImplementedError

    def take(self, *steps):
        for verb, *words in map(str.split, steps):
            getattr(self, verb.replace('-', '_'))(*words)
        self.restart_what_differs()

    def servers(self, text):
        self.wanted.servers = self.text if text == 'patched' else text
        # So that stock is restarted as often as patched.
        self._running = None

    def scheduling(self, setting):
        self.wanted.scheduling = setting

    def switches(self, setting):
        self.wanted.switches = setting

    def restart_what_differs(self):
        if self._running != self.wanted:
            self.restart_servers()

    def restart_servers(self):
        lab = self.lab
        [controller] = lab.topology.controllers
        for name in {controller.name, *neutron.programs(lab, controller)}:
            lab.kill(name)
        texts.write(self.wanted.servers, self.SHORTCUTS)
        self._configure_servers()
        neutron.start(lab)
        neutron.publish_api(lab)
        self._running = dataclasses.replace(self.wanted)

    def _configure_servers(self):
        self.settings['neutron/neutron.conf'] = self.SERVER_SETTINGS.format(
            automatic=self.wanted.scheduling == 'automatic',
            agents_per_network=self.wanted.agents_per_network,
            per_segment=self.wanted.switches == 'per-segment')
