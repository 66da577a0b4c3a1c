import itertools
import random

import ddt
import hypothesis
from hypothesis import strategies

from neutron_segdel_tempest.services import paging
from tests import base
from tests.unit import listed_cloud
from tests.unit.listed_cloud import key

NUMBERS = strategies.sets(strategies.integers(0, 60))


def ports(numbers):
    return [{'id': key(number)} for number in sorted(numbers)]


@ddt.ddt
class PagingTest(base.TestCase):
    @base.SEEDED
    @hypothesis.given(NUMBERS, strategies.integers(1, 5),
                      strategies.lists(NUMBERS, max_size=3))
    def test_what_stays_is_read_once(self, present, page_size, changes):
        api = listed_cloud.Api(page_size, ports=ports(present))
        stayed, read = set(present), []
        for page in api.pages('/ports'):
            read += page['ports']
            if changes:
                present ^= set(sorted(changes.pop())[:4])
                stayed &= present
                api.lists['ports'] = ports(present)
        self.assertEqual(ports(stayed),
                         [each for each in read if each in ports(stayed)])

    def test_long_list_that_grows_at_its_end(self):
        api = listed_cloud.Api(1, ports=ports(range(300)))
        pages = api.pages('/ports')
        read = list(itertools.islice(pages, 200))
        api.lists['ports'] = ports(range(305))
        self.assertEqual(ports(range(305)), [
            each for page in [*read, *pages] for each in page['ports']])

    @ddt.data(lambda count: [], lambda count: [1], lambda count: [count],
              lambda count: [random.Random(count).getrandbits(128)])
    def test_list_with_no_end(self, numbers):
        api, asked = listed_cloud.Api(), itertools.count()
        api.page = lambda uri, **query: (
            {'ports': ports(numbers(next(asked)))}, {'marker': 'more'})
        self.assertIn('never ends', str(self.assertRaises(
            paging.NotNeutron, list,
            itertools.islice(api.pages('/ports'), 1000))))
