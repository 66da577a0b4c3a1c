"""Look for histories in which a text is worse than stock, and shrink them."""

import collections
import dataclasses
import hashlib
import json

from neutron_segdel.console import progress
from tests.lab.histories import checker
from tests.lab.histories import history as histories
from tests.lab.histories import network


class Search:
    def __init__(self, cloud, text, saved):
        """``saved`` is a folder that keeps stock's records for other texts."""
        self.cloud, self.text, self.saved = cloud, text, saved
        self.counts = collections.Counter()

    def play(self, batch, text):
        with progress.step(f'{len(batch)} histories played on {text}'):
            records = self.cloud.PLAYER(self.cloud, batch).play(text)
        with self.cloud.lab.log('histories').open('a') as log:
            for history, record in zip(batch, records, strict=True):
                print(history, f'# {text}: {record}\n', sep='\n', file=log)
        return records

    def play_on_stock_once(self, batch):
        spec = self.cloud.lab.spec
        key = repr([spec.title, spec.extras, *(h.steps for h in batch)])
        path = self.saved / f'{hashlib.sha256(key.encode()).hexdigest()}.json'
        if not path.exists():
            path.write_text(json.dumps(list(map(
                dataclasses.asdict, self.play(batch, 'stock')))))
        return [network.Record(**fields)
                for fields in json.loads(path.read_text())]

    def explore(self, candidates):
        """Yield those that show harm twice, expecting what stock gave."""
        for batch in histories.batches(candidates):
            suspects = []
            for history, stock, ours in zip(
                    batch, self.play_on_stock_once(batch),
                    self.play(batch, self.text), strict=True):
                self.counts['played'] += 1
                if not checker.can_compare(stock, ours):
                    self.counts['failed on stock before their end'] += 1
                    continue
                self.counts['compared'] += 1
                self.counts['worked on stock'] += bool(stock.good)
                if harms := checker.harms(history, stock, ours):
                    suspects.append(dataclasses.replace(
                        history, expected=tuple(harms)))
                elif checker.harms(history, ours, stock):
                    self.counts['better than stock'] += 1
            # One network's resync can heal another by chance.
            confirmed = self.still_harmful(suspects)
            self.counts['differed only once'] += len(suspects) - len(confirmed)
            late = self.failed_on_stock_first(confirmed)
            for history in late:
                progress.say(f'{history.name}: stock code failed on a network '
                             'that only the patch had kept served')
            self.counts['compared'] -= len(late)
            self.counts['were served only with the patch'] += len(late)
            self.counts['worse than stock'] += len(confirmed) - len(late)
            yield from (each for each in confirmed if each not in late)

    def failed_on_stock_first(self, harmful):
        """Those in which the patch gave a lease that stock had already lost.

        From then on the two clouds differ because of a fix, so stock code
        that runs in both meets its own faults at different steps.
        """
        beginnings = {history: checker.where_stock_may_have_failed(history)
                      for history in harmful}
        failed = set()
        for batch in histories.batches(
                each for some in beginnings.values() for each in some):
            failed.update(history for history, stock, ours in zip(
                batch, self.play_on_stock_once(batch),
                self.play(batch, self.text), strict=True)
                if checker.lacks_a_lease(stock, ours))
        return [history for history, some in beginnings.items()
                if failed.intersection(some)]

    def still_harmful(self, candidates):
        """Those where the text still fails an expectation that stock meets."""
        found = []
        for batch in histories.batches(candidates):
            failing = [(history, ours) for history, ours in zip(
                batch, self.play(batch, self.text), strict=True)
                if checker.unmet(history, ours)]
            if not failing:
                continue
            for (history, ours), stock in zip(
                    failing, self.play([each for each, _ in failing], 'stock'),
                    strict=True):
                harms = tuple(filter(history.expected.__contains__,
                                     checker.harms(history, stock, ours)))
                if harms:
                    found.append(dataclasses.replace(history, expected=harms))
        return found

    def failures(self, tests):
        """Yield those whose expectations are not met, with only those."""
        for batch in histories.batches(tests):
            for history, record in zip(batch, self.play(batch, self.text),
                                       strict=True):
                self.counts['played'] += 1
                if unmet := checker.unmet(history, record):
                    self.counts['failed'] += 1
                    yield dataclasses.replace(history, expected=tuple(unmet))


def shrink(history, still_harmful):
    """Drop steps for as long as the harm stays. A round is played at once."""
    while True:
        candidates = {history.without({index}).steps: index
                      for index in range(len(history.steps))}
        shorter = still_harmful([dataclasses.replace(history, steps=steps)
                                 for steps in candidates])
        if not shorter:
            return history
        spare = {candidates[each.steps] for each in shorter}
        at_once = len(spare) > 1 and still_harmful([history.without(spare)])
        history = (at_once or shorter)[0]
