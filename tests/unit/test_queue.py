"""The patch files."""

import itertools

import ddt

from neutron_segdel.patch import message
from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import tree as trees
from tests import base

FILES = sorted(series.QUEUE.glob('*/*/*.patch'))


class FilesTest(base.TestCase):
    def test_each_is_a_small_fix_with_a_test_and_a_note(self):
        for path in FILES:
            commit = series.load(path)
            self.assertIn(commit.size[0], range(1, 151), path)
            for folder in trees.OPTIONAL_FOLDERS:
                self.assertTrue(any(file.path.startswith(folder)
                                    for file in commit.diffs), path)
            self.assertNotRegex(path.read_text(),
                                r'(?m)^(index |Date: |From|Patch-Name)')

    def test_each_is_in_a_series(self):
        self.assertEqual({path.resolve() for path in FILES},
                         {path for each in ranges.ALL
                          for path in series.patch_files(each)})

    def test_no_text_is_lost(self):
        """If this fails, undo the edit and make it through tools/queue."""
        known = {commit.digest for commit in series.known()}
        for name in ('unfix', *ranges.BY_NAME):
            history = series.history(name)
            self.assertEqual(series.digests(name), history[-1])
            self.assertEqual(set(), set().union(*history) - known, name)


@ddt.ddt
class NeedsTest(base.TestCase):
    """By their text. "tools/queue test --alone" proves them by their tests."""

    def test_most_stand_alone_and_no_chain_is_long(self):
        depths = {}
        for commit in series.queued(ranges.MASTER):
            depths[commit.name] = 1 + max(map(
                depths.__getitem__, message.names(commit.message, 'Needs')),
                default=0)
        self.assertGreaterEqual(list(depths.values()).count(1), 18)
        self.assertLessEqual(max(depths.values()), 5)

    @ddt.data(*ranges.BY_NAME)
    def test_any_two_go_on_in_either_order(self, name):
        commits = series.queued(ranges.BY_NAME[name])
        stock = trees.Tree(self.neutron_tree(ranges.BY_NAME[name].base))
        for pair in itertools.combinations_with_replacement(commits, 2):
            both = [series.with_needs(commits, [each.name]) for each in pair]
            for commit, needs in zip(pair, both, strict=True):
                self.assertEqual({commit.topic},
                                 {each.topic for each in needs})
            one, other = (
                stock.apply(file for commit in dict.fromkeys(first + second)
                            for file in commit.diffs)
                for first, second in (both, both[::-1]))
            self.assertEqual([], list(one.changes_from(other)))
