"""Two API servers, each behind a gate, and one forced order at a time."""

from concurrent import futures
import dataclasses
import pathlib
import subprocess
import time
import urllib.parse

import fixtures

from neutron_segdel.lab.sources.releases import NEWEST
from tests.lab.inside import base
from tests.lab.inside import side_server
from tests.lab.matrix import gate as gates
from tests.lab.matrix import invariants
from tests.lab.matrix import rivals

CONFIG = """\
[DEFAULT]
service_plugins = segments,router,network_segment_range

[database]
connection = {url}
"""
BLOCKED = """
    SELECT 1 FROM information_schema.innodb_trx
    WHERE trx_state = 'LOCK WAIT'"""
SIDES = ('delete', 'rival')
VLAN = 380
DEADLINE = 60
# InnoDB refreshes its list of transactions only if nobody looks for 0.1 s.
INTERVAL = 0.11
# What Neutron answers to any inactive binding that cannot be made.
DOCUMENTED = 'PortBindingError'


@dataclasses.dataclass(frozen=True)
class Outcome:
    order: str
    delete: int
    rival: int
    faults: list


class Case:
    """A network for one order, and what its rival adds to it."""

    may_delete = None
    vlan = VLAN

    def __init__(self, arena):
        self.send = arena.send
        self.network, self.segment = self.create_network(self.vlan)
        self.dhcp_port = self.create(
            'port', network_id=self.network, device_owner='network:dhcp',
            **rivals.BOUND)

    def create(self, kind, **fields):
        answer = self.send('POST', f'v2.0/{kind}s', {kind: fields})
        assert answer.ok, answer.text
        return answer.json()[kind]['id']

    def create_network(self, vlan):
        network = self.create('network', **provider(vlan))
        return network, base.query(
            'SELECT id FROM networksegments WHERE network_id = %s',
            network)[0][0]

    def remove(self):
        for kind, rows in (
                ('router', 'routers'),
                ('port', "ports WHERE device_owner NOT LIKE 'network:%'"),
                ('network', 'networks'),
                ('agent', "agents WHERE host LIKE 'ghost-%'"),
                ('network_segment_range',
                 'network_segment_ranges WHERE NOT `default`')):
            for key, in base.query(f'SELECT id FROM {rows}'):
                self.send('DELETE', f'v2.0/{kind}s/{key}')
        invariants.free_lost_ids()


def provider(vlan):
    return {'provider:network_type': 'vlan', 'provider:segmentation_id': vlan,
            'provider:physical_network': 'physnet0'}


class Arena(fixtures.Fixture):
    database_ports = dict.fromkeys(SIDES, 3306)
    # Runs on each connection that the two servers make.
    session_setting = ''

    def __init__(self, version=NEWEST):
        self.version = version

    def _setUp(self):
        base.grant_service_role()
        self.session = base.login()
        self.gates, self.servers = {}, {}
        options = self.session_setting and (
            '&init_command=' + urllib.parse.quote(self.session_setting))
        for port, side in enumerate(SIDES, 9701):
            gate = self.gates[side] = self.useFixture(
                gates.Gate(self.database_ports[side]))
            self.servers[side] = self.useFixture(side_server.Server(
                CONFIG.format(url=gate.url + options),
                port=port, version=self.version,
                application=pathlib.Path(__file__).with_name(
                    'driver_calls.py')))
        self.pool = futures.ThreadPoolExecutor()

    def send(self, method, path, body=None, side='rival'):
        return self.session.request(f'{self.servers[side].url}/{path}', method,
                                    json=body, raise_exc=False)

    def play(self, name):
        """Yield an Outcome for each step of each side."""
        for held in SIDES:
            yield self.play_order(name, held, None)
            for step in self.steps:
                yield self.play_order(name, held, step)

    def play_order(self, name, held, step):
        """With no step, ``held`` ends before the other starts."""
        case = Case(self)
        requests = {'delete': ('DELETE', f'v2.0/segments/{case.segment}'),
                    'rival': rivals.RIVALS[name](case)}
        [other] = set(SIDES) - {held}
        before = invariants.inventory()
        gate = self.gates[held]

        def start(side):
            return self.pool.submit(self.send, *requests[side], side=side)

        self.before_order(other)
        gate.close_at(step)
        sent = {held: start(held)}
        wait_for(lambda: gate.reached.is_set() or sent[held].done(), 0.01)
        was_held = gate.reached.is_set()
        if not was_held:
            gate.open()
            self.steps = list(gate.steps)
        sent[other] = start(other)
        wait_for(lambda: sent[other].done() or self.is_blocked(other))
        thieves = []
        if was_held and sent[other].done() and ('physnet0', case.vlan) not in (
                base.query(invariants.ALLOCATED)):
            # Another network takes the id that has just been freed.
            thieves.append(self.pool.submit(
                self.send, 'POST', 'v2.0/networks',
                {'network': provider(case.vlan)}, side=other))
            wait_for(lambda: thieves[0].done() or self.is_blocked(other))
        self.before_release()
        gate.open()
        answers = {side: sent[side].result(DEADLINE) for side in SIDES}
        futures.wait(thieves, DEADLINE)

        faults = [f'{side} {answer.status_code}'
                  for side, answer in answers.items()
                  if answer.status_code >= 500 and
                  DOCUMENTED not in answer.text]
        faults += invariants.broken(before, [
            requests[side][1].rpartition('/')[2] for side in SIDES
            if requests[side][0] == 'DELETE' and answers[side].ok],
            [case.may_delete])
        case.remove()
        return Outcome(f'{held} held at {step}' if was_held else
                       f'{held} first',
                       *(answers[side].status_code for side in SIDES), faults)

    def is_blocked(self, side):
        return base.query(BLOCKED, port=self.database_ports[side])

    def before_order(self, other):
        """``other`` is the side that will not be held."""

    def before_release(self):
        """That side has ended, or waits."""


class SnapshotIsolation(Arena):
    """As MariaDB is from 11.6.2."""

    def _setUp(self):
        base.query('SET GLOBAL innodb_snapshot_isolation = ON')
        # Only new connections get it.
        subprocess.run(['segdel', 'restart'], check=True)
        super()._setUp()


def wait_for(holds, interval=INTERVAL):
    deadline = time.monotonic() + DEADLINE
    while not holds():
        assert time.monotonic() < deadline, 'a request neither ends nor waits'
        time.sleep(interval)
