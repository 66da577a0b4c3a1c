"""A cloud of two hosts with DHCP agents, judged by what their clients get."""

import contextlib
import dataclasses
import json
import pathlib
import shutil

import psutil

from neutron_segdel.lab import places
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import dhcp
from neutron_segdel.lab.services import neutron
from neutron_segdel.lab.services import openvswitch
from tests.lab.histories import cloud
from tests.lab.histories import history
from tests.lab.histories import observer
from tests.lab.histories import texts
from tests.lab.inside import base

PHYSNETS = {'lab': ('physnet0', 'physnet2', *history.FLAT),
            'second': ('physnet3',)}
AGENT_SETTINGS = """\
[DEFAULT]
default_log_levels = neutron.agent.dhcp.agent=DEBUG
force_metadata = {forced}
enable_isolated_metadata = {isolated}
dnsmasq_config_file = {dnsmasq}
"""
# What an operator may have in that file.
DNSMASQ = {'plain': '', 'no-dns': 'port=0\n'}
LONG_AGO = '2000-01-01'


def _read_if_open(fdinfo):
    with contextlib.suppress(FileNotFoundError):
        return fdinfo.read_text()
    return ''


class Cloud(cloud.Cloud):
    EXTRAS = ('second-host',)
    SHORTCUTS = (
        # Stock tries for five minutes to start a dnsmasq that cannot start,
        # and the other networks wait.
        ('agent/linux/dhcp.py',
         r'common_utils\.wait_until_true\(self\._enable, timeout=300\)',
         'if not (self._enable() or self._enable()): '
         'raise common_utils.WaitTimeout()'),
        # pyroute2 forks for each call in a namespace: a quarter of the CPU.
        ('privileged/agent/linux/ip_lib.py',
         r'return \w+\.NetNS\(namespace, flags=0, libc=.*',
         """with open('/proc/thread-self/ns/net') as home:
            netns.setns(namespace, 0, priv_linux.get_cdll())
            try:
                return iproute.IPRoute()
            finally:
                netns.setns(home.fileno(), 0, priv_linux.get_cdll())"""),
        # Look for dead agents often, however long one may be silent.
        ('db/agentschedulers_db.py',
         r'interval = max\(cfg\.CONF\.agent_down_time // 2, 1\)',
         'interval = 3'),
        # An agent's load depends on the other histories in the batch.
        ('scheduler/base_scheduler.py', r"attrgetter\('load'\)",
         "attrgetter('host')"))
    agent_hosts = tuple(PHYSNETS)

    def __init__(self, spec, logs):
        super().__init__(spec, logs)
        for host, physnets in PHYSNETS.items():
            self._set_physnets(host, physnets)
        # What each DHCP agent runs with now.
        self._agents = dict.fromkeys(PHYSNETS)

    @property
    def agent_ids(self):
        return {each['host']: each['id']
                for each in self.get('agents', f'binary={dhcp.BINARY}')}

    def agent_logs(self, host):
        return [self.lab.log(agent.log_name(self.lab.hosts[host], binary))
                for binary in (dhcp.BINARY, openvswitch.BINARY)]

    def namespaces(self, host):
        return self.call(host, 'ls', '/run/netns').split()

    def switch_ports(self, host):
        """Return each switch port's name, and the agent's notes on it."""
        listed = self.call(host, 'ovs-vsctl', '--format=json',
                           '--columns=name,other_config', 'list', 'port')
        return {name: dict(notes[1])
                for name, notes in json.loads(listed)['data']}

    def tidy(self):
        """Remove ports whose namespace is gone, on which the switch spins."""
        attached = ''.join(
            _read_if_open(path) for switch in base.processes('ovs-vswitchd')
            for path in pathlib.Path(f'/proc/{switch.pid}/fdinfo').iterdir())
        for host in PHYSNETS:
            for name in self.switch_ports(host):
                if name.startswith('tap') and name not in attached:
                    self.call(host, 'ovs-vsctl', '--if-exists', 'del-port',
                              name)

    def reset(self):
        self.setup = {'text': self.text, 'metadata': 'off', 'dnsmasq': 'plain'}
        self.physnets, self.killed = PHYSNETS.copy(), set()
        self.dead = set()
        for host in PHYSNETS:
            self._stop_agent(host)
            self._remove_leftovers(host)

    def look(self, networks, pool, wait_for_rest):
        views = list(pool.map(observer.View, networks))
        wait_for_rest()
        views = [view for view in views if not view.network.is_over]
        observer.observe(self, views)
        return views

    def recover(self):
        """Undo what a history may end without undoing."""
        self.killed.clear()
        self.dead.clear()
        self.take(*(f'enable {each["host"]}'
                    for each in self.get('agents', 'admin_state_up=false')))

    def observe(self, networks, pool, wait_for_rest):
        self.look(networks, pool, wait_for_rest)
        self.recover()

    def note_leftovers(self, deleted):
        observer.note_leftovers(self, deleted)

    def agents(self, text):
        self.setup['text'] = self.text if text == 'patched' else text
        for host in PHYSNETS:
            self._stop_agent(host)

    def metadata(self, setting):
        self.setup['metadata'] = setting

    def dnsmasq(self, setting):
        self.setup['dnsmasq'] = setting

    def kill(self, host):
        self.killed.add(host)

    def die(self, host):
        """Kill its DHCP agent for so long that its networks fail over."""
        self.kill(host)
        self.dead.add(host)

    def start(self, host):
        self.killed.discard(host)
        self.dead.discard(host)

    def forget(self, host):
        """Delete its dead DHCP agent, as when a controller is replaced."""
        if host in self.dead:
            self.request('DELETE', f'agents/{self.agent_ids[host]}')
            self.dead.remove(host)

    def agents_per_network(self, count):
        self.wanted.agents_per_network = count

    def name_of(self, host):
        """With one agent a network, the first to resync takes it."""
        return 'a host' if self.wanted.agents_per_network == '1' else host

    def disable(self, host, is_up=False):
        self.request('PUT', f'agents/{self.agent_ids[host]}',
                     {'agent': {'admin_state_up': is_up}}).raise_for_status()

    def enable(self, host):
        self.disable(host, is_up=True)

    def map(self, host, physnet):
        self.physnets[host] += (physnet,)

    def unmap(self, host, physnet):
        self.physnets[host] = tuple(
            each for each in self.physnets[host] if each != physnet)

    def restart_what_differs(self):
        super().restart_what_differs()
        for host, physnets in self.physnets.items():
            if self.lab.topology.nodes[host].physnets != physnets:
                self._remap(host, physnets)
            if host in self.killed:
                self._stop_agent(host)
            elif self._agents.get(host) != self.setup:
                self._stop_agent(host)
                self._start_agent(host)
        for host in self.dead:
            self._fail_over(host)

    def _fail_over(self, host):
        key = self.agent_ids[host]

        def is_emptied():
            # Each time, as a last report may have been on its way.
            base.query('UPDATE agents SET heartbeat_timestamp = %s, '
                       'started_at = %s WHERE id = %s', LONG_AGO, LONG_AGO,
                       key)
            # Neutron leaves the networks where no other agent lives.
            return self.dead == set(PHYSNETS) or not base.query(
                'SELECT 1 FROM networkdhcpagentbindings '
                'WHERE dhcp_agent_id = %s', key)

        self.lab.wait_for(neutron.NAME, f'the networks of {host} to fail over',
                          is_emptied, 0.5)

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

    def _start_agent(self, host):
        setup = self._agents[host] = self.setup.copy()
        self.settings[f'{host}/{dhcp.BINARY}.ini'] = AGENT_SETTINGS.format(
            forced=setup['metadata'] == 'forced',
            isolated=setup['metadata'] == 'isolated',
            dnsmasq=self.lab.write('dnsmasq.conf', DNSMASQ[setup['dnsmasq']]))
        texts.write(setup['text'], self.SHORTCUTS)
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
