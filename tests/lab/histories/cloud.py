"""A lab of two hosts, whose servers and agents a history restarts at will."""

import contextlib
import dataclasses
import json
import pathlib
import shutil
import subprocess

import psutil

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import services
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import neutron
from neutron_segdel.lab.services import openvswitch
from tests.lab.histories import history
from tests.lab.histories import texts
from tests.lab.inside import base

FLAT = tuple(f'flat{index}' for index in range(history.FLAT_PHYSNETS))
PHYSNETS = {'lab': ('physnet0', 'physnet2', *FLAT), 'second': ('physnet3',)}
SERVER_SETTINGS = """\
[DEFAULT]
# Or a killed agent would count as dead in one run, and not in a quicker one.
agent_down_time = 3600
network_auto_schedule = {automatic}
"""
AGENT_SETTINGS = """\
[DEFAULT]
default_log_levels = neutron.agent.dhcp.agent=DEBUG
force_metadata = {forced}
enable_isolated_metadata = {isolated}
"""


@dataclasses.dataclass
class Wanted:
    servers: str
    agents: str
    scheduling: str = 'automatic'
    metadata: str = 'off'
    physnets: dict = dataclasses.field(default_factory=PHYSNETS.copy)
    killed: frozenset = frozenset()


def _read_if_open(fdinfo):
    with contextlib.suppress(FileNotFoundError):
        return fdinfo.read_text()
    return ''


class Cloud:
    def __init__(self, spec, logs):
        self.settings = {}
        self._configure_servers(Wanted.scheduling)
        self.lab = runtime.Lab(spec, logs, [
            *services.select(spec), runtime.Service(
                'settings', lambda lab: None, settings=self.settings)])
        for host, physnets in PHYSNETS.items():
            self._set_physnets(host, physnets)
        self.session = keystone.session()
        # What each of them runs with now.
        self._servers = spec.state, Wanted.scheduling
        self._agents = dict.fromkeys(PHYSNETS)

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

    def agent_logs(self, host):
        return [self.lab.log(agent.log_name(self.lab.hosts[host], binary))
                for binary in (dhcp.BINARY, openvswitch.BINARY)]

    def namespaces(self, host):
        return self.call(host, 'ls', '/run/netns').split()

    def switch_ports(self, host):
        """The name of each, and what the Open vSwitch agent notes on it."""
        listed = self.call(host, 'ovs-vsctl', '--format=json',
                           '--columns=name,other_config', 'list', 'port')
        return {name: dict(notes[1])
                for name, notes in json.loads(listed)['data']}

    def remove_stranded_ports(self):
        """Userspace Open vSwitch spins on a port whose namespace is gone."""
        attached = ''.join(
            _read_if_open(path) for switch in base.processes('ovs-vswitchd')
            for path in pathlib.Path(f'/proc/{switch.pid}/fdinfo').iterdir())
        for host in PHYSNETS:
            for name in self.switch_ports(host):
                if name.startswith('tap') and name not in attached:
                    self.call(host, 'ovs-vsctl', '--if-exists', 'del-port',
                              name)

    def begin(self, text, steps):
        """Start afresh and take those steps. "patched" now means ``text``."""
        self.text, self.wanted = text, Wanted(text, text)
        self.agent_ids = {each['host']: each['id'] for each in self.get(
            'agents', f'binary={dhcp.BINARY}')}
        for host in PHYSNETS:
            self._stop_agent(host)
            self._remove_leftovers(host)
        self.take(*steps)

    def take(self, *steps):
        for verb, *words in map(str.split, steps):
            getattr(self, verb)(*words)
        self._restart_what_differs()

    def servers(self, text):
        self.wanted.servers = self.text if text == 'patched' else text
        # So that stock is restarted as often as patched.
        self._servers = None

    def agents(self, text):
        self.wanted.agents = self.text if text == 'patched' else text
        for host in PHYSNETS:
            self._stop_agent(host)

    def scheduling(self, setting):
        self.wanted.scheduling = setting

    def metadata(self, setting):
        self.wanted.metadata = setting

    def kill(self, host):
        self.wanted.killed |= {host}

    def start(self, host):
        self.wanted.killed -= {host}

    def disable(self, host, is_up=False):
        self.request('PUT', f'agents/{self.agent_ids[host]}',
                     {'agent': {'admin_state_up': is_up}}).raise_for_status()

    def enable(self, host):
        self.disable(host, is_up=True)

    def map(self, host, physnet):
        self.wanted.physnets[host] += (physnet,)

    def unmap(self, host, physnet):
        self.wanted.physnets[host] = tuple(
            each for each in self.wanted.physnets[host] if each != physnet)

    def _restart_what_differs(self):
        lab, wanted = self.lab, self.wanted
        if self._servers != (wanted.servers, wanted.scheduling):
            lab.kill(neutron.NAME)
            if not lab.source.has_neutron_server:
                lab.kill(f'{neutron.NAME}-rpc-server')
            texts.write(wanted.servers)
            self._configure_servers(wanted.scheduling)
            neutron.start(lab)
            neutron.publish_api(lab)
            self._servers = wanted.servers, wanted.scheduling
        for host, physnets in wanted.physnets.items():
            if lab.topology.nodes[host].physnets != physnets:
                self._remap(host, physnets)
            setup = wanted.agents, wanted.metadata
            if host in wanted.killed:
                self._stop_agent(host)
            elif self._agents.get(host) != setup:
                self._stop_agent(host)
                self._start_agent(host, setup)

    def _configure_servers(self, scheduling):
        self.settings['neutron/neutron.conf'] = SERVER_SETTINGS.format(
            automatic=scheduling == 'automatic')

    def _set_physnets(self, host, physnets):
        nodes = self.lab.topology.nodes
        nodes[host] = dataclasses.replace(nodes[host], physnets=physnets)

    def _remap(self, name, physnets):
        lab, host = self.lab, self.lab.hosts[name]
        lab.kill(agent.log_name(host, openvswitch.BINARY))
        self._set_physnets(name, physnets)
        for bridge in openvswitch.bridges(lab, host):
            openvswitch.vsctl(lab, host, '--may-exist', 'add-br', bridge, '--',
                              'set', 'bridge', bridge,
                              *openvswitch.BRIDGE_SETTINGS)
        openvswitch.start_agent(lab, host)

    def _stop_agent(self, host):
        if host in self._agents:
            del self._agents[host]
            self.lab.kill(agent.log_name(self.lab.hosts[host], dhcp.BINARY))

    def _start_agent(self, host, setup):
        text, metadata = self._agents[host] = setup
        self.settings[f'{host}/{dhcp.BINARY}.ini'] = AGENT_SETTINGS.format(
            forced=metadata == 'forced', isolated=metadata == 'isolated')
        texts.write(text)
        dhcp.start(self.lab, self.lab.hosts[host])

    def _remove_leftovers(self, host):
        state = places.ROOT / host
        for process in base.processes(f'(dnsmasq|haproxy) .*{state}/'):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        for name in self.switch_ports(host):
            if name.startswith('tap'):
                self.call(host, 'ovs-vsctl', 'del-port', name)
        self.call(host, 'ip', '-all', 'netns', 'delete')
        for folder in ('dhcp', 'external'):
            shutil.rmtree(state / folder, ignore_errors=True)
