"""The parts of the comparison with stock that need no lab."""

import dataclasses

import ddt

from tests import base
from tests.lab.histories import checker
from tests.lab.histories import generator
from tests.lab.histories import history as histories
from tests.lab.histories import network
from tests.lab.histories import nova
from tests.lab.histories import ovn
from tests.lab.histories import player
from tests.lab.histories import search
from tests.lab.histories.network import Record

PLAIN, ROUTED = (histories.History(('add-segment a physnet0 1', 'agents stock',
                                    f'add-subnet s ipv4 {segment} on'))
                 for segment in '-a')
SERVED = Record([201, 201], ['lease'])
NOT_SERVED = Record([201, 201])
RESTLESS = Record([201], bad=[player.RESTLESS])
STALLED = Record([201, 201], ['lease'], ['stall'])
REFUSED = Record([201, 500])


@ddt.ddt
class CheckerTest(base.TestCase):
    @ddt.data(
        (ROUTED, SERVED, SERVED, []),
        (ROUTED, SERVED, NOT_SERVED, ['lease']),
        (ROUTED, NOT_SERVED, SERVED, []),
        (PLAIN, NOT_SERVED, SERVED, ['no lease']),
        (ROUTED, SERVED, STALLED, ['no stall']),
        (ROUTED, SERVED, RESTLESS, ['no endless resyncs']),
        (ROUTED, RESTLESS, NOT_SERVED, []),
        (ROUTED, NOT_SERVED, REFUSED, [f'no refusal of {ROUTED.steps[-1]}']),
        (ROUTED, Record([201, 500], ['lease']), NOT_SERVED, []))
    @ddt.unpack
    def test_harm_is_what_stock_meets_and_patched_does_not(
            self, history, stock, patched, harms):
        self.assertEqual(harms, checker.harms(history, stock, patched))
        test = dataclasses.replace(history, expected=tuple(harms))
        self.assertEqual(([], harms), (checker.unmet(test, stock),
                                       checker.unmet(test, patched)))

    @ddt.data(('agents stock', 'lease', True),
              ('agents patched', 'no stall', False),
              ('servers stock, agents patched', 'lease', True),
              ('agents stock, agents patched', 'lease', False),
              ('agents stock, agents patched', 'no stall', True))
    @ddt.unpack
    def test_only_stock_code_can_do_stocks_own_harm(self, steps, harm, can):
        self.assertEqual(can, bool(checker.where_stock_may_have_failed(
            histories.History(('rename', *steps.split(', ')), (harm,)))))


class HistoriesTest(base.TestCase):
    def test_a_seed_gives_the_same_histories_whatever_their_number(self):
        self.assertEqual(list(generator.generate(3, 30)),
                         list(generator.generate(3, 60))[:30])
        self.assertNotEqual(list(generator.generate(3, 5)),
                            list(generator.generate(13, 5)))

    def test_long_runs_take_every_step(self):
        verbs = {step.split()[0].replace('-', '_')
                 for backend in ('agents', 'nova', 'ovn', 'audit')
                 for history in generator.generate(0, 350, backend)
                 for step in history.steps}
        of_the_cloud = {verb.replace('-', '_')
                        for verb in histories.CLOUD_VERBS}
        self.assertEqual(
            {name for name in vars(network.Network) if name[0] != '_'} -
            {'take', 'list', 'delete', 'delete_clients', 'RESERVE'},
            verbs - of_the_cloud)
        self.assertEqual(of_the_cloud,
                         verbs & {*dir(nova.Cloud), *dir(ovn.Cloud)})
        self.assertEqual(14,
                         len(histories.batches(generator.generate(0, 350))))

    def test_printed_history_is_read_back(self):
        test = dataclasses.replace(ROUTED, expected=('no stall',), name='x')
        self.assertEqual(test, histories.History.parse(str(test)))

    def test_shrinks_to_the_steps_that_matter(self):
        def still_harmful(candidates):
            return [each for each in candidates if 'b' in each.steps and (
                'd' in each.steps or 'e' in each.steps)]

        self.assertEqual(('b', 'e'), search.shrink(
            histories.History(tuple('abcdef')), still_harmful).steps)
