"""A cloud of two compute hosts, judged by where a server can boot."""

import dataclasses

from neutron_segdel.lab.services import keystone
from neutron_segdel.lab.services import nova as compute
from neutron_segdel.lab.services import placement
from tests.lab.histories import agents
from tests.lab.histories import reports
from tests.lab.inside import base
from tests.lab.inside import nova

# One network in so many gets a real server, to check the reading of Placement.
BOOTED = 5
APIS = {'nova': compute, 'placement': placement}


class Cloud(agents.Cloud):
    EXTRAS = ('second-host', 'nova')
    SHORTCUTS = (*agents.Cloud.SHORTCUTS, reports.SHORTCUT)
    PLAYER = reports.Player

    def __init__(self, spec, logs):
        super().__init__(spec, logs)
        # Each worker has batches of its own.
        controllers = self.lab.topology.controllers
        controllers[0] = dataclasses.replace(controllers[0], api_workers=1)
        self.outages = set()

    def reset(self):
        super().reset()
        reports.WAITING.mkdir(exist_ok=True)
        self.zones, self.workers_are_used = {}, False
        self.servers('patched')
        # DHCP plays no part in scheduling, and would take most of the time.
        self.killed.update(agents.PHYSNETS)
        # Its catalog may be from before Nova was up.
        self.session.invalidate()
        self.nova = nova.Nova(self.session)

    def compute(self, host, state):
        """While it is ``absent``, Nova knows no service by that name."""
        names = (host, f'{host}-absent')[::-1 if state == 'absent' else 1]
        base.query('UPDATE nova.services SET host = %s WHERE host = %s',
                   *names)

    def down(self, service):
        self.outages.add(service)
        self.lab.kill(service)

    def up(self, service):
        if service in self.outages:
            self.outages.remove(service)
            APIS[service].serve_api(self.lab)
            keystone.wait_for_api(self.lab, service, APIS[service].PORT)

    def zone(self, host):
        """Put the host in an availability zone, and keep a server on it."""
        self.zones[host] = self.nova.zone_with_a_server(host)

    def workers(self, state):
        """A ``used`` one has deleted a network, so stock reports all twice."""
        self.workers_are_used = state == 'used'
        self.servers(self.wanted.servers)

    def restart_servers(self):
        super().restart_servers()
        if self.workers_are_used:
            made = self.request('POST', 'networks', {'network': {}}).json()
            self.request('DELETE', f'networks/{made["network"]["id"]}'
                         ).raise_for_status()
            reports.send(self.lab)

    def reaching(self, segment):
        return {host for host, physnets in self.physnets.items()
                if segment['physical_network'] in physnets}

    def observe(self, networks, pool, wait_for_rest):
        for host in self.physnets:
            self.compute(host, 'present')
        for service in APIS:
            self.up(service)
        allowed = list(pool.map(self._note_boots, networks))
        list(pool.map(self._boot, networks[::BOOTED], allowed[::BOOTED]))
        reports.send(self.lab)

    def _note_boots(self, network):
        """Return the hosts that Nova's filter passes, if it is routed."""
        record = network.record
        segments = {each['id']: each for each in network.list('segments')}
        hosts = {}
        for subnet in network.list('subnets'):
            if key := subnet['segment_id']:
                hosts[key] = self.nova.hosts_for(key)
                for host in hosts[key] or ():
                    is_right = host in self.reaching(segments[key])
                    (record.good if is_right else record.bad).append(
                        f'boot for {subnet["name"]} on {host}')
        for name, (rack, members) in network.racks.items():
            if set((self.nova.aggregate(rack) or {}).get('hosts', ())
                   ) >= members:
                record.good.append(f'aggregate made for {name}')
        for name in network.reserves:
            inventory = self.nova.inventory(network.ids[name])
            if inventory and inventory['reserved'] >= network.RESERVE:
                record.good.append(f'reserve of {name}')
        if not hosts:
            return None
        allowed = set() if None in hosts.values() else set().union(
            *hosts.values())
        record.good += [f'boot on {host}' for host in allowed]
        return allowed

    def _boot(self, network, allowed):
        """A host that passes may still fail to bind, or have no address."""
        if allowed is not None:
            host = self.nova.boot(uuid=network.id)
            assert host in {None, *allowed}, (host, allowed)
            network.record.good += ['real boot'] * bool(host)

    def note_leftovers(self, deleted):
        for network in deleted:
            network.record.bad += [
                f'provider of {name} left' for name, key in network.ids.items()
                if name.startswith('segment') and
                self.nova.aggregates_of(key) is not None]
            for rack, _ in network.racks.values():
                if self.nova.aggregate(rack):
                    self.nova.delete_aggregate(rack)
