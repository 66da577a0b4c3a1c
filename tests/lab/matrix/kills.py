"""Kill the API worker, or its database node, at each step of a delete."""

import dataclasses
import pathlib

from keystoneauth1 import exceptions
import psutil
import pymysql

from tests.lab.inside import base
from tests.lab.matrix import arena as arenas
from tests.lab.matrix import cluster
from tests.lab.matrix import invariants

VICTIMS = ('API worker', 'database node')
NODE = cluster.PORTS['delete']
NODE_PID = pathlib.Path('/run/segdel/galera-2/pid')


@dataclasses.dataclass(frozen=True)
class Outcome:
    order: str
    # 0 for no answer.
    delete: int
    # "deleted", "DHCP works" or "no DHCP".
    left: str
    faults: list


class Kills(cluster.Across):
    def play(self, victim):
        self.play_order(victim, None)
        for kind, count in list(self.steps):
            yield self.play_order(victim, (kind, count))
            if kind == 'commit':
                yield self.play_order(victim, ('committed', count))

    def play_order(self, victim, step):
        """The segment has the live DHCP port of a plain subnet."""
        case, client = arenas.Case(self), base.TestCase('run')
        client.api = base.neutron_client()
        self.send('DELETE', f'v2.0/ports/{case.dhcp_port}')
        client.create_subnet(case.network)
        client.dhcp_port(case.network)
        before, gate = invariants.inventory(), self.gates['delete']

        gate.close_at(step)
        sent = self.pool.submit(self.delete, case)
        arenas.wait_for(lambda: gate.reached.is_set() or sent.done(), 0.01)
        if step:
            assert gate.reached.is_set(), f'{step} was not reached'
            self.kill(victim)
        else:
            self.steps = list(gate.steps)
        gate.open()
        status = sent.result(arenas.DEADLINE)
        arenas.wait_for(is_back)
        gate.database_port = NODE

        faults = set(invariants.broken(
            before, [case.segment] * (status == 204), [case.segment]))
        left = ('deleted' if case.segment not in invariants.inventory() else
                'no DHCP' if 'no DHCP port' in faults else 'DHCP works')
        if left == 'DHCP works':
            client.dhcp_port(case.network)
            client.assert_lease(case.network)
        if self.delete(case) != (404 if left == 'deleted' else 204):
            faults.add('repeated delete failed')
        faults.discard('no DHCP port')
        faults.update(invariants.broken(before, [case.segment]))
        case.remove()
        return Outcome(f'killed at {step}', status, left, sorted(faults))

    def delete(self, case):
        try:
            return self.send('DELETE', f'v2.0/segments/{case.segment}',
                             side='delete').status_code
        except exceptions.ConnectionError:
            return 0

    def kill(self, victim):
        if victim == 'API worker':
            [process] = psutil.Process(
                self.servers['delete'].process.pid).children()
        else:
            process = psutil.Process(int(NODE_PID.read_text()))
            # As a database proxy would.
            self.gates['delete'].database_port = cluster.PORTS['rival']
        process.kill()
        process.wait(arenas.DEADLINE)
        self.gates['delete'].drop_connections()


def is_back():
    try:
        return base.query("SHOW STATUS LIKE 'wsrep_local_state_comment'",
                          port=NODE)[0][1] == 'Synced'
    except pymysql.Error:
        return False
