"""Judge "segdel audit" by the leases at the end of each history."""

import collections
from concurrent import futures
import dataclasses
import json
import os
import re
import subprocess

from neutron_segdel.lab.processes import boot
from tests import base as outer
from tests.lab.histories import agents
from tests.lab.histories import history as histories
from tests.lab.histories import player
from tests.lab.inside import base

READS = re.compile(r'^pgrep| (list|show) |SELECT')
# A repair that fails must not hold up the batch for two minutes. And Neutron
# deadlocks if several networks are given to one agent at once.
SHELL = """\
segdel() { command segdel "$@" --timeout=40; }
openstack() { flock /run/paste openstack "$@"; }
"""


class Cloud(agents.Cloud):
    # Its agent alone reaches physnet1, and cannot plug a DHCP port.
    EXTRAS = ('second-host', 'sriov')
    # A network that resyncs without end is one that the audit must find, so it
    # cannot be deleted to let the agent rest. The agent gives up instead.
    SHORTCUTS = (*agents.Cloud.SHORTCUTS, (
        'agent/dhcp/agent.py',
        r'self\.needs_resync_reasons\[network_id\]\.append\(reason\)',
        """tries = vars(self).setdefault(f'_tries_{network_id}', [])
        if tries and time.monotonic() - tries[-1] > 12:
            tries.clear()
        tries.append(time.monotonic())
        if len(tries) > 2:
            return
        self.needs_resync_reasons[network_id] += [reason]"""))


def unseen_fault(history, record):
    """The one of those that docs/audit.md lists that this history has."""
    if any(fact.startswith('port on a wrong') for fact in record.bad):
        return 'a DHCP port that is bound to the wrong segment'
    if any(step.startswith('give-segment') for step in history.steps):
        return 'a subnet whose leases stopped when it was given its segment'
    return None


class Player(player.Player):
    def __init__(self, cloud, batch, checkout, counts):
        super().__init__(cloud, batch)
        self.counts, self.wrong = counts, collections.defaultdict(list)
        self.environ = {**boot.command_environ(cloud.lab.logs),
                        'PYTHONPATH': checkout or os.environ['PYTHONPATH']}

    def leases(self, networks):
        """By network: whether each subnet that was asked gave one."""
        for network in networks:
            network.record.good.clear()
        return {view.network: {
            key: any(fact.startswith(f'lease for {view.subnets[key]["name"]} ')
                     for fact in view.record.good) for key in view.asked}
            for view in self.cloud.look(networks, self.pool,
                                        self.wait_for_rest)}

    def audit(self):
        # Spares the minute that an audit gives to what has just changed.
        base.query("UPDATE standardattributes SET updated_at = '2020-01-01'")
        done = subprocess.run([outer.SEGDEL, 'audit', '--json=-'], text=True,
                              env=self.environ, capture_output=True)
        assert done.returncode < 2, done.stderr
        return json.loads(done.stdout)['findings']

    def finish(self):
        down = {each['id'] for each in self.cloud.get(
            'networks', 'admin_state_up=false')}
        leases = self.leases([each for each in self.living()
                              if each.id not in down])
        found = self.audit()
        self.keep_evidence(leases, found)
        scripts = {}
        for network, subnets in leases.items():
            own = [each for each in found if each['network_id'] == network.id]
            self.judge(network, subnets, own)
            certain = [each for each in own if not each['guess'] and
                       not all(map(READS.search, each['commands']))]
            if promised := subnets.keys() & {each['id'] for each in certain}:
                scripts[network] = promised, ' &&\n'.join(dict.fromkeys(
                    line for each in certain for line in each['commands']))
        self.judge_remedies(scripts)
        self.cloud.recover()
        list(self.pool.map(self.delete, self.living()))
        self.wait_for_rest()

    def keep_evidence(self, leases, found):
        lists = {kind: self.cloud.get(kind, '') for kind in (
            'agents', 'networks', 'segments', 'subnets', 'ports')}
        with self.cloud.lab.log('audits').open('a') as log:
            print(json.dumps({**lists, 'findings': found, 'histories': [
                [network.id, str(self.history_of(network)), subnets,
                 network.record.bad] for network, subnets in leases.items()],
                'hosting': base.query('SELECT network_id, dhcp_agent_id '
                                      'FROM networkdhcpagentbindings')}),
                  file=log)

    def history_of(self, network):
        return self.batch[self.networks.index(network)]

    def note(self, network, subnet, what):
        [name] = (name for name, key in network.ids.items() if key == subnet)
        self.wrong[self.history_of(network)].append(f'{name} {what}')

    def judge(self, network, subnets, found):
        fault = unseen_fault(self.history_of(network), network.record)
        for key, has_lease in subnets.items():
            about = [each for each in found if each['id'] in (key, network.id)]
            certain = [each for each in about if not each['guess']]
            said = 'certain' if certain else 'guess' if about else 'nothing'
            self.counts[f'{"lease" if has_lease else "no lease"}, {said}'] += 1
            if has_lease and certain:
                self.note(network, key, 'has a lease, and the certain finding '
                          f'{certain[0]["kind"]}: {certain[0]["detail"]}')
            elif not (has_lease or about) and fault:
                self.counts[f'unseen: {fault}'] += 1
            elif not (has_lease or about):
                self.note(network, key, 'has no lease, and no finding')

    def judge_remedies(self, scripts):
        def paste(script):
            return subprocess.run(
                ['bash', '-c', SHELL + script], input='y\n' * 9, text=True,
                env=self.environ, capture_output=True)

        with futures.ThreadPoolExecutor(len(scripts) or 1) as pool:
            list(pool.map(paste, [script for _, script in scripts.values()]))
        self.wait_for_rest()
        for network, subnets in self.leases(
                [each for each in scripts if not each.is_over]).items():
            promised, script = scripts[network]
            for key in promised:
                self.counts['remedies pasted'] += 1
                if not subnets.get(key):
                    self.note(network, key, f'has no lease after {script!r}')


def misjudged(cloud, text, candidates, checkout, counts):
    """Yield those that the audit gets wrong twice, with how in their names."""
    def play(some, tally):
        wrong = {}
        for batch in histories.batches(some):
            game = Player(cloud, batch, checkout, tally)
            game.play(text)
            wrong.update(game.wrong)
        return wrong

    for batch in histories.batches(candidates):
        suspects = play(batch, counts)
        # One network's resync can heal or hold up another by chance.
        wrong = play(suspects, collections.Counter())
        counts.update({'played': len(batch), 'misjudged': len(wrong),
                       'misjudged only once': len(suspects) - len(wrong)})
        for history, wrongs in wrong.items():
            yield dataclasses.replace(
                history, name='\n# '.join([history.name, *wrongs]))
