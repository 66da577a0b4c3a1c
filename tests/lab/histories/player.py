"""Play a batch of histories at once, and record what came of each."""

from concurrent import futures
import contextlib
import itertools

from tests.lab.histories import history as histories
from tests.lab.histories import network as networks
from tests.lab.histories import rest

RESTLESS = 'endless resyncs'


class Player:
    CLIENT_THREADS = 3

    def __init__(self, cloud, batch):
        self.cloud, self.batch = cloud, batch
        flat_physnets = list(histories.FLAT)
        self.networks = [networks.Network(cloud, slot, flat_physnets)
                         for slot in range(len(batch))]

    def play(self, text):
        cloud_steps = self.batch[0].cloud_steps
        # These come before any network, so one restart does for all.
        early = min(len(list(itertools.takewhile(histories.is_cloud_step,
                                                 each.steps)))
                    for each in self.batch)
        self.cloud.begin(text, cloud_steps[:early])
        with contextlib.ExitStack() as stack:
            self.pool = stack.enter_context(
                futures.ThreadPoolExecutor(self.CLIENT_THREADS))
            self.logs = {
                host: [stack.enter_context(path.open())
                       for path in self.cloud.agent_logs(host)]
                for host in self.cloud.agent_hosts}
            for log in itertools.chain(*self.logs.values()):
                log.seek(0, 2)
            self.wait_for_rest()
            for phase in range(early, len(cloud_steps) + 1):
                self.play_phase(phase)
                self.cloud.take(*cloud_steps[phase:phase + 1])
                if phase < len(cloud_steps):
                    self.wait_for_rest()
            self.finish()
        for network in self.networks:
            network.record.good = sorted(set(network.record.good))
            network.record.bad = sorted(set(network.record.bad))
        return [network.record for network in self.networks]

    def play_phase(self, phase):
        for steps in itertools.zip_longest(*(each.phases[phase]
                                             for each in self.batch)):
            list(self.pool.map(self.take, self.networks, steps))
            if any(step and not step.startswith('add-segment')
                   for step in steps):
                self.wait_for_rest()

    def take(self, network, step):
        if step and not network.is_over:
            network.take(step)

    def delete(self, network):
        network.delete()

    def living(self):
        return [each for each in self.networks if each.id and not each.is_over]

    def finish(self):
        self.cloud.observe(self.living(), self.pool, self.wait_for_rest)
        deleted = self.living()
        list(self.pool.map(self.delete, deleted))
        self.wait_for_rest()
        self.cloud.note_leftovers(deleted)

    def wait_for_rest(self):
        by_id = {network.id: network for network in self.networks}

        def retire(key):
            if key in by_id and not by_id[key].is_over:
                by_id[key].record.bad.append(RESTLESS)
                by_id[key].delete()

        for host, key in rest.wait(self.cloud, self.logs, retire):
            if key in by_id:
                by_id[key].record.bad.append(
                    f'stall on {self.cloud.name_of(host)}')
        self.cloud.tidy()
