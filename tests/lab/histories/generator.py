"""Seeded histories. Those of a batch share the steps of the cloud."""

import random

from tests.lab.histories import history as histories

HOSTS = ('lab', 'lab', 'second')
# The steps before the first network, and those that come between a network's.
PLOTS = (
    ((), ('servers stock', 'agents stock')),
    # The only agent of each network dies, and another can take some over.
    (('agents-per-network 1', 'map second physnet0', 'die second'),
     ('start second, die lab', 'start lab')),
    ((), ('kill HOST', 'start HOST')),
    (('servers stock', 'agents stock'), ('servers patched', 'agents patched')),
    ((), ('agents patched',)),
    ((), ('map lab physnet3',)),
    (('agents-per-network 1',), ('die HOST', 'start HOST')),
    (('servers stock', 'agents stock'), ('agents patched', 'servers patched')),
    ((), ('disable HOST', 'enable HOST')),
    ((), ('agents stock', 'servers stock')),
    ((), ('unmap lab physnet2', 'map second physnet2')),
    (('map second physnet0',), ('metadata forced',)),
    # An operator empties the agents, as before their maintenance. Left to
    # itself, Neutron would undo that for all on any one network's resync.
    ((), ('scheduling manual, drain lab, drain second',)),
    ((), ('scheduling manual, drain lab, drain second, servers stock',)),
)
METADATA = ('off', 'forced', 'isolated')
DNSMASQ = ('plain', 'plain', 'plain', 'plain', 'no-dns')
NOVA_PLOTS = (
    (('workers used',), ('down nova', 'up nova')),
    (('zone lab', 'zone second'), ('workers used',)),
    (('compute second absent', 'workers used'),
     ('compute second present', 'servers stock')),
    (('servers stock',), ('servers patched', 'map lab physnet3')),
    ((), ('unmap lab physnet2', 'down placement',
          'map second physnet2, up placement')),
)
# For the audit. Nothing here is undone before the end.
AUDIT_PLOTS = (
    ((), ('die HOST', 'forget HOST')),
    ((), ('metadata forced',)),
    (('agents-per-network 1', 'map second physnet0'), ('die HOST',)),
    ((), ('disable HOST',)),
    ((), ('scheduling manual, drain lab, drain second',)),
    (('map second physnet0',), ('unmap lab physnet2',)),
    (('agents-per-network 1',), ('die HOST', 'start HOST')),
    ((), ('map lab physnet3',)),
)
OVN_PLOTS = (
    (('switches per-segment',), ('servers patched', 'maintain')),
    ((), ('maintain', 'servers stock')),
    (('switches per-segment',), ('servers stock, maintain',)),
    (('switches per-segment', 'servers stock'),
     ('servers patched, maintain',)),
)


def generate(seed, count, backend='agents'):
    """As many batches in a row as there are plots have every one."""
    plots, kind = {'agents': (PLOTS, Network), 'ovn': (OVN_PLOTS, OvnNetwork),
                   'nova': (NOVA_PLOTS, NovaNetwork),
                   'audit': (AUDIT_PLOTS, AuditedNetwork)}[backend]
    for number, start in enumerate(range(0, count, kind.BATCH)):
        turn = seed + number
        dice = random.Random(turn)
        before, between = plots[turn % len(plots)]
        host = dice.choice(HOSTS)
        if backend == 'agents':
            before += (f'metadata {METADATA[turn % len(METADATA)]}',
                       f'dnsmasq {DNSMASQ[turn % len(DNSMASQ)]}')
        flats = histories.FLAT_PHYSNETS
        for index in range(min(kind.BATCH, count - start)):
            network = kind(dice, flats, before)
            steps = [*before, *network.beginning()]
            for step in between:
                steps += [*network.changes(),
                          *step.replace('HOST', host).split(', '),
                          *network.reaction(step)]
            history = histories.History((*steps, *network.changes()),
                                        name=f'seed {turn}, history {index}')
            flats -= history.flat_segments
            yield history


class Network:
    """Knows just enough of a network to draw steps that mostly succeed."""

    BATCH = 25
    PLACES = {'physnet0': 6, 'physnet2': 6, 'physnet3': 5, 'flat': 2,
              'vxlan': 1}
    KINDS = {'ipv4': 7, 'dhcpv6': 2, 'stateless': 0.5, 'slaac': 0.5,
             'no-pool': 0.5}

    def __init__(self, dice, flats, cloud_steps):
        self.dice, self.flats, self.cloud_steps = dice, flats, cloud_steps
        self.is_routed = dice.random() < 0.7
        self.is_up = True
        self.segments, self.subnets, self.names = {}, {}, 0

    def draw(self, weights):
        return self.dice.choices(list(weights), weights.values())[0]

    def beginning(self):
        count = self.draw({2: 2, 3: 2, 1: 1} if self.is_routed
                          else {1: 3, 2: 1})
        return [*(step for _ in range(count) for step in self.add_segment()),
                *self.reserve_port() * (self.dice.random() < 0.1),
                *self.add_subnet(), *self.running_servers()]

    def running_servers(self):
        """Where an agent will die, ports that have their leases by then."""
        if 'agents-per-network 1' not in self.cloud_steps:
            return []
        return [*self.add_subnet(),
                *(f'add-port {name}' for name in self.subnets)]

    def reaction(self, cloud_step):
        """The steps that put a step of the cloud to the test."""
        return self.new_demand() if 'drain' in cloud_step else []

    def changes(self):
        return [step for _ in range(self.draw({0: 1, 1: 3, 2: 2}))
                for step in self.change()]

    def change(self):
        if not self.is_up:
            return self.toggle_network()
        return self.draw(self.moves())()

    def moves(self):
        moves = {self.add_subnet: 7, self.add_segment: 0.5, self.drain: 4,
                 self.host: 1, self.toggle_network: 0.5, self.rename: 1,
                 self.use_port: 2, self.reserve_port: 0.5}
        if self.subnets:
            moves.update({self.delete_subnet: 2, self.replace_subnet: 4,
                          self.toggle_dhcp: 2, self.add_route: 1,
                          self.delete_port: 1.5})
        if self.segments:
            moves[self.delete_segment] = 1.5
        if len(self.segments) == 1:
            moves[self.change_vlan] = 0.5
            if len(self.subnets) == 1 and not self.is_routed:
                moves[self.give_segment] = 25
        return moves

    def new_demand(self):
        """A new subnet, and an agent that reaches it."""
        steps = (self.replace_subnet() if self.subnets and
                 self.dice.random() < 0.5 else self.add_subnet())
        segment, _ = list(self.subnets.values())[-1]
        place, _ = self.segments.get(segment, ('', 0))
        return [*steps, f'host {"second" if place == "physnet3" else "lab"}']

    def new_name(self, prefix):
        self.names += 1
        return f'{prefix}{self.names}'

    def add_segment(self):
        place = self.draw({place: weight
                           for place, weight in self.PLACES.items()
                           if place != 'flat' or self.flats})
        self.flats -= place == 'flat'
        taken = [number for where, number in self.segments.values()
                 if where == place]
        # Few, so that two physnets often have the same.
        number = self.dice.choice(
            [each for each in range(1, 4 + len(taken)) if each not in taken])
        name = self.new_name('segment')
        self.segments[name] = place, number
        return [f'add-segment {name} {place} {number}']

    def add_subnet(self):
        used = [segment for segment, _ in self.subnets.values()]
        segment = '-'
        if self.is_routed and self.segments:
            segment = self.draw({name: 1 if name in used else 3
                                 for name in self.segments})
        name, kind = self.new_name('subnet'), self.draw(self.KINDS)
        dhcp = self.draw({'ipv4': {'on': 6, 'off': 1}, 'no-pool': {'off': 1},
                          'dhcpv6': {'on': 1, 'off': 1}}.get(kind, {'on': 1}))
        self.subnets[name] = segment, dhcp
        if kind == 'no-pool':
            return [f'add-subnet {name} ipv4 {segment} {dhcp}',
                    f'drop-pool {name}']
        return [f'add-subnet {name} {kind} {segment} {dhcp}']

    def any_subnet(self):
        return self.dice.choice(list(self.subnets))

    def delete_subnet(self):
        name = self.any_subnet()
        del self.subnets[name]
        return [f'delete-subnet {name}']

    def replace_subnet(self):
        return self.delete_subnet() + self.add_subnet()

    def delete_segment(self):
        name = self.dice.choice(list(self.segments))
        if all(segment != name for segment, _ in self.subnets.values()):
            del self.segments[name]
        return [f'delete-segment {name}']

    def toggle_dhcp(self):
        name = self.any_subnet()
        segment, dhcp = self.subnets[name]
        self.subnets[name] = segment, 'off' if dhcp == 'on' else 'on'
        return [f'set-dhcp {name} {self.subnets[name][1]}']

    def give_segment(self):
        [name], [segment] = self.subnets, self.segments
        self.subnets[name] = segment, self.subnets[name][1]
        self.is_routed = True
        return [f'give-segment {name} {segment}',
                *self.draw({self.use_port: 2, self.rename: 1, list: 1})()]

    def use_port(self):
        return ['use-port']

    def reserve_port(self):
        return ['reserve-port']

    def rename(self):
        return ['rename']

    def add_route(self):
        return [f'add-route {self.any_subnet()}']

    def toggle_network(self):
        self.is_up = not self.is_up
        return [f'set-network {"up" if self.is_up else "down"}']

    def change_vlan(self):
        return ['set-vlan 9']

    def drain(self):
        return [f'drain {self.dice.choice(HOSTS)}']

    def host(self):
        return [f'host {self.dice.choice(HOSTS)}']

    def delete_port(self):
        return [f'delete-port {self.dice.choice(HOSTS)}']


class AuditedNetwork(Network):
    PLACES = {'physnet0': 6, 'physnet2': 3, 'physnet3': 7, 'physnet1': 1,
              'flat': 1, 'vxlan': 1}

    KINDS = {'ipv4': 7, 'dhcpv6': 2, 'stateless': 0.5, 'slaac': 0.5}

    def moves(self):
        return {**super().moves(), self.add_subnet: 10, self.spoil_port: 7}

    def spoil_port(self):
        how = self.dice.choice(['disabled', 'unbound', 'failed'])
        return [f'spoil-port {self.dice.choice(HOSTS)} {how}']


class OvnNetwork(Network):
    PLACES = {'physnet0': 6, 'physnet1': 3, 'geneve': 1}

    def moves(self):
        return {**super().moves(), self.drain: 0, self.host: 0,
                self.delete_port: 0, self.reserve_port: 0, self.add_segment: 2,
                self.retire_segment: 5 * bool(self.segments)}

    def retire_segment(self):
        name = self.dice.choice(list(self.segments))
        doomed = [subnet for subnet, (segment, _) in self.subnets.items()
                  if segment == name]
        for subnet in doomed:
            del self.subnets[subnet]
        del self.segments[name]
        return [*(f'delete-subnet {subnet}' for subnet in doomed),
                f'delete-segment {name}']


class NovaNetwork(OvnNetwork):
    """With what an operator does by hand."""

    BATCH = 20
    PLACES = {'physnet0': 1, 'physnet2': 1, 'physnet3': 1}
    KINDS = {'ipv4': 8, 'no-pool': 3, 'dhcpv6': 1}

    def __init__(self, dice, flats, cloud_steps):
        super().__init__(dice, flats, cloud_steps)
        self.is_routed = True

    def beginning(self):
        count = self.draw({1: 1, 2: 1})
        return [*(step for _ in range(count) for step in self.add_segment()),
                *self.add_subnet(), *self.changes()]

    def changes(self):
        steps = super().changes()
        return in_one_batch(steps) if self.dice.random() < 0.3 else steps

    def reaction(self, cloud_step):
        *_, verb, _ = cloud_step.split()
        if verb == 'down':
            return in_one_batch(self.change() + self.add_segment() +
                                self.add_subnet())
        return self.remake_subnet() if verb == 'up' and self.subnets else []

    def moves(self):
        if not self.segments:
            return {self.add_segment: 1}
        if not self.subnets:
            return {self.add_subnet: 1}
        return {self.add_subnet: 4, self.delete_subnet: 3, self.by_hand: 5,
                self.remake_subnet: 4, self.retire_segment: 0.5,
                self.add_port: 3, self.drop_pool: 0.5}

    def remake_subnet(self):
        """Replace the newest subnet by an IPv4 one on the same segment."""
        old, (segment, _) = self.subnets.popitem()
        self.subnets[new := self.new_name('subnet')] = segment, 'on'
        return [f'delete-subnet {old}', f'add-subnet {new} ipv4 {segment} on']

    def by_hand(self):
        verb = self.draw({'own-aggregate': 4, 'reserve': 2,
                          'lose-aggregate': 1,
                          'join-zone': 20 * ('zone lab' in self.cloud_steps)})
        segment, _ = list(self.subnets.values())[-1]
        # What the operator has made is at risk when the last subnet goes.
        return [f'{verb} {segment}',
                *self.dice.choice([self.remake_subnet, list])()]

    def add_port(self):
        return [f'add-port {self.any_subnet()}']

    def drop_pool(self):
        return [f'drop-pool {self.any_subnet()}']


def in_one_batch(steps):
    return ['hold-reports', *steps, 'send-reports'] if steps else []
