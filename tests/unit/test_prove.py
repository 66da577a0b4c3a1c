from neutron_segdel import prove
from neutron_segdel import results
from neutron_segdel import verdict
from neutron_segdel_tempest import catalog
from tests import base


def scenario(**counts):
    return results.Result('test_x', catalog.AUTO_DELETE, results.HOLDS,
                          counts=counts)


class AutoDeleteCountTest(base.TestCase):
    def test_counts_rounds_and_not_log_lines(self):
        log = '\x1b[00m\n'.join(
            f'INFO Auto-deleting port {port} of segment {segment}'
            for port, segment in (('1', 'a-1'), ('2', 'a-1'), ('3', 'b-1'),
                                  ('4', 'c-1'), ('5', 'other')))
        scenarios = [
            scenario(rounds=3, refused=0,
                     deleted_segments=['a-1', 'a-2', 'b-1']),
            scenario(rounds=1, refused=1),
            scenario(deleted_segments=['c-1'])]

        prove.count_auto_deletes(scenarios, log)

        self.assertEqual([2, 0, None], [each.counts.get('auto_deleted')
                                        for each in scenarios])
        self.assertIn('subnet, then segment: the auto-delete ran in 2 of 4 '
                      'rounds', verdict.counts(scenarios))
