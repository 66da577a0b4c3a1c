"""A cloud of two compute hosts, judged by where a server can boot."""

from tests.lab.histories import agents
from tests.lab.inside import base
from tests.lab.inside import nova

# One network in so many gets a real server, to check the reading of Placement.
BOOTED = 5


class Cloud(agents.Cloud):
    EXTRAS = ('second-host', 'nova')

    def reset(self):
        super().reset()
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

    def reaching(self, segment):
        return {host for host, physnets in self.physnets.items()
                if segment['physical_network'] in physnets}

    def observe(self, networks, pool, wait_for_rest):
        for host in self.physnets:
            self.compute(host, 'present')
        allowed = list(pool.map(self._note_boots, networks))
        list(pool.map(self._boot, networks[::BOOTED], allowed[::BOOTED]))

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
