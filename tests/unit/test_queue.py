"""The patch files."""

import re

from neutron_segdel.patch import ranges
from neutron_segdel.patch import series
from neutron_segdel.patch import tree as trees
from tests import base

FILES = sorted(series.QUEUE.glob('*/*/*.patch'))


class FilesTest(base.TestCase):
    def test_each_is_a_small_fix_with_a_test_and_a_note(self):
        for path in FILES:
            added = {
                file.path: len(re.findall(r'(?m)^\+(?!\+\+ )', text))
                for file, text in zip(series.load(path).diffs, path.read_text(
                ).split('\ndiff --git ')[1:], strict=True)}
            self.assertLessEqual(
                sum(count for name, count in added.items()
                    if not name.startswith('neutron/tests/')), 150, path)
            for folder in trees.OPTIONAL_FOLDERS:
                self.assertTrue(
                    any(name.startswith(folder) for name in added), path)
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

    def test_docs_list_each(self):
        listed = re.findall(
            r'(?m)^\| `([a-z-]+)` \|.*\|.*\| (?:Servers|Agents|Both) \|$',
            (base.CHECKOUT / 'docs/commits.md').read_text())
        self.assertEqual(sorted({path.stem for path in FILES}), sorted(listed))
