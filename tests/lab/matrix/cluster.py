"""The two servers on different nodes of a lab's Galera cluster."""

from tests.lab.inside import base
from tests.lab.matrix import arena as arenas

# The lab's own servers and the checker can go on with the first node.
PORTS = {'delete': 3307, 'rival': 3308}


class Across(arenas.Arena):
    database_ports = PORTS

    def is_blocked(self, side):
        return super().is_blocked(side) or base.query(
            "SELECT 1 FROM information_schema.processlist "
            "WHERE info = 'COMMIT' AND time_ms > 200", port=PORTS[side])


class Late(Across):
    """The node of the side that is not held applies nothing meanwhile.

    That side then reads what was, until it has to commit.
    """

    session_setting = 'SET wsrep_sync_wait = 0'

    def _setUp(self):
        base.query('CREATE TABLE IF NOT EXISTS brake (id INT PRIMARY KEY, '
                   'pulls INT) SELECT 1 AS id, 0 AS pulls')
        for port in PORTS.values():
            # Or the late node would soon halt the others.
            base.query("SET GLOBAL wsrep_provider_options = "
                       "'gcs.fc_limit=100000'", port=port)
        super()._setUp()

    def before_order(self, other):
        for port in PORTS.values():
            base.query('SELECT * FROM brake', port=port)  # Catches up.
        self.late_port = PORTS[other]
        # Galera aborts any holder of a lock but one that does not replicate.
        self.brake = base.database(self.late_port)
        self.brake.cursor().execute('SET wsrep_on = OFF')
        self.brake.cursor().execute('SELECT * FROM brake FOR UPDATE')
        base.query('UPDATE brake SET pulls = pulls + 1')

    def before_release(self):
        with self.brake, base.database(self.late_port) as late:
            cursor = late.cursor()
            cursor.execute('SET wsrep_sync_wait = 0')
            cursor.execute('SELECT * FROM brake')
            assert cursor.fetchall() != base.query('SELECT * FROM brake'), (
                'the node was not late')

    def is_blocked(self, side):
        with base.database(PORTS[side]) as connection:
            connection.cursor().execute('SET wsrep_sync_wait = 0')
            # The applier's wait for the brake does not count.
            return connection.cursor().execute(
                "SELECT 1 FROM information_schema.processlist WHERE db = "
                "'neutron' AND user = 'root' AND command = 'Query' AND "
                "time_ms > 300")
