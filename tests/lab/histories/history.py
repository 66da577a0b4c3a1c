"""A history: the steps of one network's life, and of the cloud around it."""

import dataclasses

# These act on every network at once. Cloud has a method for each.
CLOUD_VERBS = ('servers', 'agents', 'scheduling', 'metadata', 'kill', 'start',
               'disable', 'enable', 'map', 'unmap', 'dnsmasq', 'compute',
               'switches', 'die', 'agents-per-network', 'down', 'up', 'zone',
               'workers', 'maintain', 'forget')
SWITCHES = ('servers', 'agents')
# A physnet can have one flat network, so the lab maps this many for them.
FLAT_PHYSNETS = 6
FLAT = tuple(f'flat{index}' for index in range(FLAT_PHYSNETS))


def is_cloud_step(step):
    return step.split()[0] in CLOUD_VERBS


@dataclasses.dataclass(frozen=True)
class History:
    steps: tuple
    # Facts that must be seen at its end, or after "no", must not.
    expected: tuple = ()
    name: str = dataclasses.field(default='', compare=False)

    @classmethod
    def parse(cls, text, name=''):
        lines = [' '.join(words) for line in text.splitlines()
                 if (words := line.partition('#')[0].split())]
        return cls(
            tuple(line for line in lines if not line.startswith('expect ')),
            tuple(line.removeprefix('expect ') for line in lines
                  if line.startswith('expect ')), name)

    def __str__(self):
        return '\n'.join([f'# {self.name}', *self.steps,
                          *(f'expect {fact}' for fact in self.expected)])

    @property
    def cloud_steps(self):
        return tuple(filter(is_cloud_step, self.steps))

    @property
    def phases(self):
        """The network's steps before each of the cloud's, and after all."""
        phases = [[]]
        for step in self.steps:
            if is_cloud_step(step):
                phases.append([])
            else:
                phases[-1].append(step)
        return phases

    @property
    def flat_segments(self):
        return sum(step.split()[2:3] == ['flat'] for step in self.steps)

    @property
    def until_each_switch(self):
        """Its beginnings, each up to a restart with stock or patched code."""
        return [History(self.steps[:index], name=self.name)
                for index, step in enumerate(self.steps)
                if step.split()[0] in SWITCHES and
                not all(map(is_cloud_step, self.steps[:index]))]

    @property
    def ends_with_stock_code(self):
        last = dict(step.split() for step in self.steps
                    if step.split()[0] in SWITCHES)
        return 'stock' in last.values()

    def without(self, unwanted):
        return dataclasses.replace(self, steps=tuple(
            step for index, step in enumerate(self.steps)
            if index not in unwanted))


def batches(histories):
    """Group those that can be played at once."""
    found = []
    for history in histories:
        for batch in found:
            if batch[0].cloud_steps == history.cloud_steps and sum(
                    each.flat_segments
                    for each in [*batch, history]) <= FLAT_PHYSNETS:
                batch.append(history)
                break
        else:
            found.append([history])
    return found
