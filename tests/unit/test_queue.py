"""The patch files."""

import collections
import itertools
import re

import ddt

from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import diff
from neutron_segdel.patch.commits import message
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import files as trees
from tests import base
from tools import patch_texts
from tools import pypi_trees

FILES = sorted(series.QUEUE.glob('*/*/*.patch'))


class FilesTest(base.TestCase):
    def test_each_is_a_small_fix_with_a_test(self):
        for path in FILES:
            commit = series.load(path)
            # Its parts do harm without each other.
            most = 250 if commit.name.endswith('its-own-view') else 150
            self.assertIn(commit.size[0], range(1, most + 1), path)
            self.assertTrue(any(file.path.startswith('neutron/tests/unit')
                                for file in commit.diffs), path)
            self.assertRegex(commit.message,
                             r'^(db|dhcp|ipam|ml2|ovn|segments): \S.*\n\n')
            self.assertNotRegex(path.read_text(),
                                r'(?m)^(index |Date: |From|Patch-Name)')

    def test_no_commit_leaves_a_function_without_a_caller(self):
        root = pypi_trees.fetch(ranges.MASTER.base)
        stock = trees.Tree(root)
        words = collections.Counter(
            word for path in root.glob('neutron/**/*.py')
            if 'tests' not in path.relative_to(root).parts
            for word in re.findall(r'\w+', path.read_text()))
        defined = set(re.findall(r'def (\w+)', ''.join(
            path.read_text() for path in root.glob('neutron/**/*.py'))))
        for commit in series.queued(ranges.MASTER):
            patched = stock.apply(
                file for each in series.with_needs(
                    series.queued(ranges.MASTER), [commit.name])
                for file in each.diffs if not diff.is_optional(file.path))
            change, new = collections.Counter(), set()
            for path, text in patched.changes_from(stock).items():
                change.update(re.findall(r'\w+', text))
                change.subtract(re.findall(r'\w+', stock.read(path) or ''))
                new.update(re.findall(r'def (\w+)', text))
            self.assertEqual([], [
                name for name in defined | new
                if change[name] and words[name] + change[name] == 1],
                commit.name)

    def test_each_is_in_a_series(self):
        self.assertEqual({path.resolve() for path in FILES},
                         {path for each in ranges.ALL
                          for path in series.patch_files(each)})

    def test_no_text_is_lost(self):
        """If this fails, undo the edit and make it through tools/queue."""
        known = set(archive.known())
        today = {'unfix': [series.load(series.UNFIX)],
                 **{each.name: series.queued(each) for each in ranges.ALL}}
        for name, commits in today.items():
            history = archive.history(name)
            self.assertEqual([each.digest for each in commits], history[-1])
            self.assertEqual(set(), set().union(*history) - known, name)


@ddt.ddt
class NeedsTest(base.TestCase):
    @ddt.data(*ranges.BY_NAME)
    def test_each_need_is_in_the_range(self, name):
        commits = series.queued(ranges.BY_NAME[name])
        self.assertEqual(set(), {
            need for commit in commits
            for need in message.names(commit.message, 'Needs')
        } - {commit.name for commit in commits})

    @ddt.data(*ranges.BY_NAME)
    def test_no_dhcp_set_lacks_the_agents_record_of_its_servers(self, name):
        """The other commits start dnsmasqs that a stock agent never stops."""
        of = ranges.BY_NAME[name]
        whole = series.queued(of, 'dhcp')
        first = next((count for count, commit in enumerate(whole, 1)
                      if commit.name == 'give-each-server-its-own-view'), 1)
        self.assertEqual(
            [whole[:count] for count in range(first, len(whole) + 1)],
            [patch_texts.commits(of, text)
             for text in patch_texts.every_set(of, 'dhcp')])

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
