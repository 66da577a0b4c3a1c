"""Seeded racks. Each line is a method of rack.Rack, with its arguments."""

import random

from tests.lab.histories import history as histories

MORE_SUBNETS = {'slaac': 3, 'stateless': 1, 'dhcpv6': 1, 'ipv4': 2,
                'no-dhcp': 1, 'no-pool': 1}
OWNERS = ('Octavia', 'manila:share', 'baremetal:none', 'someone')
SERVER_STATES = {'': 6, 'stop': 2, 'shelve': 0.7, 'lock': 0.3}
BOOTS = {'': 8, 'pinned': 1, 'apart': 1, 'on-a-second-rack': 1,
         'on-a-tunnel': 1}


def generate(seed, count, backend):
    for number in range(seed, seed + count):
        dice = random.Random(number)
        shape = dice.choices([_routed, _only_segment, _not_routed], [8, 1, 1])
        steps = list(shape[0](dice, backend == 'nova'))
        if dice.random() < 0.4:
            steps.append(f'fail {dice.randint(1, 8)}')
        yield histories.History(tuple(steps), name=f'seed {number}')


def _draw(dice, weights):
    return dice.choices(list(weights), weights.values())[0]


def _maybe(dice, odds, *steps):
    return steps if dice.random() < odds else ()


def _only_segment(dice, has_nova):
    yield 'segment doomed near'
    if dice.random() < 0.8:
        yield f'subnet old {dice.choice(["doomed", "-"])} ipv4'
        yield from _maybe(dice, 0.5, 'router gate old')
        yield from _maybe(dice, 0.5, 'port spare old')


def _not_routed(dice, has_nova):
    places = dice.sample(['near', 'far', 'nowhere'][:2 + has_nova], 2)
    yield from dice.sample([f'segment doomed {places[0]}',
                            f'segment kept {places[1]}'], 2)
    yield f'subnet wide - {dice.choice(["ipv4", "ipv4", "no-dhcp"])}'
    yield from _maybe(dice, 0.5, 'router gate wide')
    yield from _maybe(dice, 0.3, 'port spare wide')


def _routed(dice, has_nova):
    yield from dice.sample(['segment doomed far', 'segment kept near'], 2)
    yield 'subnet new kept ipv4'
    yield from _maybe(dice, 0.15, 'subnet new6 kept slaac')
    if dice.random() < 0.1:
        yield from _maybe(dice, 0.7, 'distributed-router wide new')
        return
    kinds = {'old': _draw(dice, {'ipv4': 12, 'no-dhcp': 2, 'slaac': 1}),
             **{f'old{index}': _draw(dice, MORE_SUBNETS)
                for index in range(_draw(dice, {0: 5, 1: 4, 2: 1}))}}
    for name, kind in kinds.items():
        yield f'subnet {name} doomed {kind}'
    is_external = dice.random() < 0.08
    if not is_external and dice.random() < 0.75:
        yield ' '.join(['router gate', *_maybe(dice, 0.8, 'new'), *(
            name for name in kinds if dice.random() < 0.9)])
    yield from _maybe(dice, 0.05 * has_nova, 'own-aggregate')
    yield from _maybe(dice, 0.4, 'port spare old')
    if kinds['old'] == 'slaac':
        return
    if is_external:
        yield f'external {dice.choice(["floating", "gateway"])} old'
    yield from _maybe(dice, 0.15, f'owned theirs old {dice.choice(OWNERS)}')
    servers = [f'server{index}'
               for index in range(_draw(dice, {0: 4, 1: 5, 2: 1}))]
    for name in servers:
        yield f'server {name} old {_draw(dice, BOOTS) * has_nova}'.strip()
        yield from _maybe(dice, 0.5, f'floating {name}')
        yield from _maybe(dice, 0.15, f'trunk {name}')
        yield from _maybe(dice, 0.3, f'pair {name} 203.0.113.9')
    if dice.random() < 0.3:
        yield 'port vip old'
        yield from dice.sample(
            ['floating vip', 'route gate vip', 'name-server new vip',
             'trunk vip', *(f'pair {name} vip' for name in servers)], 2)
    for name in servers * has_nova:
        if state := _draw(dice, SERVER_STATES):
            yield f'{state} {name}'
