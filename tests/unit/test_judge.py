import json

import ddt
import subunit

from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import report
from tests import base

PREFIX = 'neutron_segdel_tempest.tests.scenario.test_segment_x.XTest'
AUTO_DELETE = [name for name, scenario in catalog.SCENARIOS.items()
               if scenario.rule == catalog.AUTO_DELETE]
BUG = dict.fromkeys(AUTO_DELETE, report.BUG)
STRICT = '[segdel]\nstrict = true\n'


@ddt.ddt
class JudgeTest(base.TestCase):
    def judge(self, state, status, outcomes=(), config='', extra=()):
        """Judge a run in which every other scenario passed.

        An outcome may come with what its scenario reported, as a pair.
        """
        outcomes = {**dict.fromkeys(catalog.SCENARIOS, 'success'),
                    **dict(outcomes)}
        tests = {f'{PREFIX}.{name}[id-1]': outcome
                 for name, outcome in outcomes.items() if outcome}
        with (self.tmp / 'stream').open('wb') as file:
            stream = subunit.StreamResultToBytes(file)
            for test_id, outcome in (*tests.items(), *dict(extra).items()):
                if outcome in (report.BUG, report.BROKEN, report.ERROR):
                    outcome = ('fail', {'failure': outcome})
                if isinstance(outcome, tuple):
                    outcome, reported = outcome
                    stream.status(test_id, file_name=report.DETAIL, eof=True,
                                  file_bytes=json.dumps(reported).encode())
                stream.status(test_id, outcome)
        (self.tmp / 'tempest.conf').write_text(config)
        return self.segdel(
            'judge', '--state', state, '--config', self.tmp / 'tempest.conf',
            self.tmp / 'stream', status=status).stdout

    def test_all_hold(self):
        self.assertIn('bind race: holds', self.judge('patched', 0, (), STRICT))

    @ddt.data('skip', None, 'fail', 'inprogress', report.ERROR)
    def test_untested_scenario_is_no_success(self, outcome):
        self.assertIn('test_subnet_blocks', self.judge(
            'stock', 2, {'test_subnet_blocks': outcome}))

    def test_configuration_decides_what_is_expected(self):
        skips = {'test_bind_race': 'skip',
                 'test_ipv6_subnet_then_segment': 'skip'}
        no_ipv6 = '[network-feature-enabled]\nipv6 = False\n'
        self.judge('patched', 0, skips, no_ipv6)
        self.judge('patched', 2, skips, no_ipv6 + STRICT)
        self.judge('patched', 2, skips)

    def test_strict_rules_are_only_reported_on_stock(self):
        broken = {'test_bind_race': report.BROKEN}
        self.assertIn('race: broken', self.judge('stock', 0, broken, STRICT))
        self.judge('patched', 1, broken, STRICT)

    @ddt.data((report.BROKEN, 1), ('fail', 2))
    @ddt.unpack
    def test_failure_counts_although_it_was_not_called_for(self, end, status):
        self.assertIn('test_bind_race: ',
                      self.judge('patched', status, {'test_bind_race': end}))

    @ddt.data(('time: 2026-01-01 00:00:00Z\ntest: a\n', 'v1 stream'),
              ('{0} test_a [1.0s] ... ok\n', 'not a subunit stream'))
    @ddt.unpack
    def test_other_format_is_named(self, text, cause):
        (self.tmp / 'stream').write_text(text)
        (self.tmp / 'conf').touch()
        self.assertIn(cause, self.segdel(
            'judge', '--state=patched', '--config', self.tmp / 'conf',
            self.tmp / 'stream', status=2).stderr)

    def test_two_races_of_one_rule_are_told_apart(self):
        names = ('test_subnet_race', 'test_subnet_update_race')
        counts = {'rounds': 9, 'wins': {'delete': 1, 'rival': 2}}
        self.assertEqual(names, tuple(
            line.partition(':')[0] for line in verdict.counts([
                results.Result(name, 'subnet race', 'holds', counts=counts)
                for name in names])))

    def test_bug_on_stock_breaks_a_rule(self):
        self.judge('stock', 1, BUG)

    def test_as_is_needs_the_upstream_rules(self):
        self.judge('as-is', 0, {'test_bind_race': report.BROKEN}, STRICT)
        self.judge('as-is', 1, BUG)

    @ddt.data('rules = bind race', 'rules = VLAN race, routed DHCP',
              'rules = VLAN race\nstrict = true\nsegment_network_type = flat')
    def test_run_that_calls_for_no_scenario(self, options):
        (self.tmp / 'empty').touch()
        (self.tmp / 'conf').write_text(f'[segdel]\n{options}\n')
        self.assertIn('nothing ran', self.segdel(
            'judge', '--state=patched', '--config=conf', 'empty', cwd=self.tmp,
            status=2).stderr)

    def test_unfixed_needs_the_bug_in_each_scenario(self):
        self.judge('unfixed', 0, BUG)
        self.judge('unfixed', 2, {**BUG, AUTO_DELETE[0]: 'success'})
        self.judge('unfixed', 2, {**BUG, AUTO_DELETE[0]: report.ERROR})
        self.judge('unfixed', 1, {**BUG, AUTO_DELETE[0]: report.BROKEN})

    @ddt.data((report.BROKEN, 'success', 1), (report.BUG, report.ERROR, 1),
              ('fail', 'success', 2), ('success', report.BROKEN, 1))
    @ddt.unpack
    def test_later_run_erases_nothing(self, first, second, status):
        self.judge('stock', status, {AUTO_DELETE[0]: first},
                   extra={f'{PREFIX}.{AUTO_DELETE[0]}[id-1]': second})

    def test_other_projects_are_ignored(self):
        self.judge('stock', 0, extra={'tempest.api.test_segments': 'fail',
                                      f'{PREFIX}.test_of_a_fork': 'fail'})

    def test_failed_class_clean_up_is_no_success(self):
        name = f'tearDownClass ({PREFIX})'
        self.assertIn(
            f'{name}: error, where stock needs "a result"\n'
            '    its status is fail',
            self.judge('stock', 2, extra={name: 'fail'}))

    def test_stream_that_is_cut_short_is_no_success(self):
        self.judge('stock', 2, extra={f'tearDownClass ({PREFIX})': 'fail'})
        stream = self.tmp / 'stream'
        whole = stream.read_bytes()
        for lost in range(1, len(PREFIX)):
            stream.write_bytes(whole[:-lost])
            self.assertIn('cut short', self.segdel(
                'judge', '--state=stock', '--config',
                self.tmp / 'tempest.conf', stream, status=2).stdout)

    def test_failed_class_set_up_explains_what_is_missing(self):
        self.assertRegex(
            self.judge('stock', 2, {'test_subnet_blocks': None},
                       extra={f'setUpClass ({PREFIX})': 'inprogress'}),
            'test_subnet_blocks: missing, where stock needs "holds"\n'
            '    interrupted\n$')

    def test_each_rule_shows_its_own_worst_result(self):
        said = self.judge('stock', 1, {AUTO_DELETE[0]: report.ERROR,
                                       AUTO_DELETE[1]: report.BROKEN,
                                       AUTO_DELETE[2]: 'success',
                                       'test_user_port_blocks': 'skip',
                                       'test_direct_port_blocks': 'success'},
                          '[segdel]\nsriov = true\n')
        self.assertEqual(
            ['auto-delete: broken', 'user ports block: skipped',
             'subnets block: holds'], said.splitlines()[:3])

    def test_error_after_a_finding_is_told_too(self):
        said = self.judge('stock', 2, {'test_bind_race': ('fail', {
            'failure': report.BROKEN, 'later_error': 'no clean-up'})}, STRICT)
        self.assertIn('bind race: broken', said)
        self.assertIn('after test_bind_race: error, where stock needs '
                      '"a result"\n    no clean-up', said)

    def test_rule_that_has_no_meaning_here_needs_no_run(self):
        absent = {name: None for name, scenario in catalog.SCENARIOS.items()
                  if scenario.rule == catalog.INVENTORY}
        said = self.judge('patched', 0, absent, STRICT)
        self.assertIn('inventory: n/a\n', said)
        self.assertIn(f'{", ".join(absent)}: n/a, as there is no Placement',
                      said)
        self.judge('patched', 2, absent, STRICT + 'nova = true\n')

    def test_scenario_may_find_that_it_has_no_meaning(self):
        self.assertIn('test_subnet_blocks: n/a, as it says', self.judge(
            'stock', 0, {'test_subnet_blocks':
                         ('skip', {'n/a': True, 'message': 'it says'})}))

    def test_rounds_are_counted(self):
        said = self.judge('stock', 1, {
            AUTO_DELETE[0]: ('success', {'rounds': 3, 'refused': 0}),
            AUTO_DELETE[1]: ('fail', {'failure': report.BUG, 'rounds': 2,
                                      'refused': 1}),
            'test_bind_race': ('success', {
                'rounds': 9, 'wins': {'delete': 2, 'rival': 4}})}, STRICT)
        self.assertIn('1 of 5 rounds got 409', said)
        self.assertIn('test_bind_race: 9 rounds; in flight together, the '
                      'delete won 2 and lost 4', said)

    def test_broken_rule_outweighs_an_untested_one(self):
        self.judge('stock', 1, {'test_user_port_blocks': report.BROKEN,
                                'test_subnet_blocks': 'skip'})

    def test_unknown_rule_is_named(self):
        (self.tmp / 'empty').touch()
        (self.tmp / 'conf').write_text('[segdel]\nrules = bond race\n')
        self.assertIn('has the unknown bond race', self.segdel(
            'judge', '--state=stock', '--config', self.tmp / 'conf',
            self.tmp / 'empty', status=2).stderr)

    def test_missing_files(self):
        (self.tmp / 'file').touch()
        for config, stream in (('file', 'absent'), ('absent', 'file')):
            self.assertIn('absent', self.segdel(
                'judge', '--state=stock', '--config', config, stream,
                cwd=self.tmp, status=2).stderr)

    def test_listing_a_test_is_no_result(self):
        self.judge('patched', 0,
                   extra={f'{PREFIX}.test_subnet_then_segment': 'exists'})
