"""An operator who pastes what is printed, and asks when told to decide."""

import json
import re
import traceback

from keystoneauth1 import exceptions

from tests.lab.racks import judge as judges
from tests.lab.racks import rack as racks
from tests.lab.racks import shell as shells

AUDITS = 15
READS = re.compile(r' (show|list)\b')


def play(site, checkout, history):
    """Return the events that are worth counting, and the harm if any."""
    rack, events = racks.Rack(site), []
    try:
        with rack.undo:
            rack.build(history.steps)
            if 'doomed' in rack.ids:
                with shells.Shell(checkout) as shell:
                    Operator(rack, shell, events).retire()
    except judges.Harm as harm:
        return events, str(harm)
    except Exception:
        return events, 'crash: ' + traceback.format_exc().replace('\n', '\n# ')
    missing = [each for each in history.expected if each not in events]
    return events, f'missing {missing[0]}' if missing else ''


class Operator:
    def __init__(self, rack, shell, events):
        self.rack, self.shell, self.events = rack, shell, events
        self.judge = judges.Judge(rack)
        self.took_servers = self.judge.takes_servers()
        self.announced, self.writes = '', 0
        events += ['with leases to lose'] * bool(self.judge.client)

    def retire(self):
        last = None
        for _ in range(AUDITS):
            status, said = self.shell.run(
                f'segdel audit --segment={self.rack.ids["doomed"]} '
                '--json=out.json')
            document = json.loads(self.shell.read('out.json'))
            if status == 2:
                raise judges.Harm(f'dead end: {said}')
            self.announced += ' '.join(
                ' '.join([each['detail'], *each['commands']])
                for each in document['findings'] if 'loses' in each['detail'])
            script = '\n'.join(re.findall(r'(?m)^    .*', said))
            if document['verdict'].startswith('go'):
                return self.delete(document)
            if script and script != last:
                last = script
                if self.paste(script):
                    last = None
            elif not self.decide(document['findings'], said):
                return self.events.append('left to a person')
        raise judges.Harm(f'dead end after {AUDITS} audits: {said}')

    def paste(self, script):
        """Return whether a command was made to fail."""
        before = self.writes

        def may_run(command):
            self.writes += not READS.search(command)
            return READS.search(command) or (
                self.writes != self.rack.failing_command)

        def after(command):
            if not READS.search(command):
                self.judge.after_a_command(self.announced)

        self.shell.run(script, may_run, after)
        if self.took_servers:
            self.judge.require_boots()
        has_failed = before < self.rack.failing_command <= self.writes
        self.events += ['commands made to fail'] * has_failed
        return has_failed

    def decide(self, findings, said):
        """Have the user of a port that is named give it up, if one can."""
        rack, first = self.rack, findings[0]
        self.judge.at_rest(self.announced)
        if first['id'] == rack.ids['doomed'] and self.is_needed():
            return False
        if first['id'] not in rack.removers:
            raise judges.Harm(f'dead end at what is not in its way: {said}')
        rack.give_up(first['id'])
        self.events.append('servers that stayed' if rack.servers.pop(
            first['id'], None) else 'ports that a person gave up')
        self.judge.start_afresh()
        return True

    def is_needed(self):
        """Whether more than the segment's own subnets can depend on it."""
        rack = self.rack
        return rack.aggregate or len(rack.places) == 1 or not all(
            each['segment_id']
            for each in rack.api.list('subnet', f'network_id={rack.id}'))

    def delete(self, document):
        rack = self.rack
        self.judge.at_rest(self.announced)
        try:
            rack.api.call('DELETE', f'segments/{rack.ids["doomed"]}')
        except exceptions.Conflict as refusal:
            raise judges.Harm(f'dead end after go: {refusal}') from refusal
        self.judge.at_rest(self.announced)
        if self.took_servers:
            self.judge.require_boots()
        self.events += ['deleted', *['servers moved'] * len(rack.servers)]
