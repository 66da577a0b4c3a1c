"""The applier's diffs, against what git makes of the same text."""

import difflib
import re
import subprocess

import hypothesis
from hypothesis import strategies

from neutron_segdel.patch.commits import diff
from tests import base

# Few, so that hunks often fit in several places. Most look like a diff's own.
LINES = strategies.lists(strategies.sampled_from([
    'a\n', 'b\n', 'c\n', '\n', '- \n', '-- a/file\n', '++ b/file\n', '\x0c\n',
    'a\x0cb\n', 'a\u2028b\x85\x1c\n', 'a\r\n', '@@ -1 +1 @@\n', '\\ a\n']),
    max_size=14)
TEXTS = strategies.builds(lambda lines, end: ''.join(lines) + end, LINES,
                          strategies.sampled_from(['', '', '', 'end']))
TRAILERS = strategies.sampled_from(['', '-- \n2.39.5\n\n', '\n'])


@strategies.composite
def edits(draw):
    old = draw(TEXTS)
    lines = diff.split_lines(old)
    for _ in range(draw(strategies.integers(1, 3))):
        start = draw(strategies.integers(0, len(lines)))
        lines[start:start + draw(strategies.integers(0, 2))] = draw(LINES)[:2]
    hypothesis.assume(''.join(lines) != old)
    return old, ''.join(lines)


def patch_text(old, new, context=3, trailer=''):
    _, _, *body = difflib.unified_diff(diff.split_lines(old),
                                       diff.split_lines(new), n=context)
    return ('Subject: a change\n\n---\n file | 1 +\n\n--- a/file\n'
            '+++ b/file\n' + ''.join(
                line if line.endswith('\n')
                else f'{line}\n\\ No newline at end of file\n'
                for line in body) + trailer)


class DiffTest(base.TestCase):
    def by_git(self, patch, text, *options):
        (self.tmp / 'file').write_bytes(text.encode())
        done = subprocess.run(
            ['git', 'apply', '--whitespace=nowarn', *options],
            input=patch.encode(), cwd=self.tmp, capture_output=True)
        return (None if done.returncode
                else (self.tmp / 'file').read_bytes().decode())

    def by_us(self, change, text):
        try:
            return change(text)
        except diff.Mismatch:
            return None

    @base.SEEDED
    @hypothesis.given(edits(), strategies.integers(1, 3), TRAILERS)
    def test_there_and_back(self, edit, context, trailer):
        old, new = edit
        patch = patch_text(old, new, context, trailer)
        [file] = diff.parse(patch)
        self.assertEqual('file', file.path)
        self.assertEqual(new, self.by_git(patch, old))
        self.assertEqual(new, file.apply(old))
        self.assertEqual(old, file.revert(new))

    @base.SEEDED
    @hypothesis.given(edits(), strategies.integers(1, 2), LINES, LINES,
                      strategies.integers(1, 2))
    def test_on_another_text(self, edit, context, before, after, copies):
        old, new = edit
        # git lets a last line without its newline match a longer line.
        hypothesis.assume(old.endswith('\n') and new.endswith('\n'))
        patch = patch_text(old, new, context)
        [file] = diff.parse(patch)
        for change, text, options in ((file.apply, old, []),
                                      (file.revert, new, ['-R'])):
            text = ''.join([*before[:4], text * copies, *after[:4]])
            self.assertIn(self.by_us(change, text),
                          (self.by_git(patch, text, *options), None))

    def test_hunk_away_from_its_line_must_fit_in_one_place(self):
        [file] = diff.parse(patch_text('0\na\nb\nc\n', '0\na\nB\nc\n', 1))
        self.assertEqual('0\n1\na\nB\nc\n', file.apply('0\n1\na\nb\nc\n'))
        self.assertRaises(diff.Mismatch, file.apply,
                          '0\n1\n' + 'a\nb\nc\n' * 2)

    def test_empty_context_line_without_its_space(self):
        patch = re.sub('(?m)^ $', '', patch_text('a\n\nb\n\n', 'a\n\nc\n\n'))
        self.assertEqual('a\n\nc\n\n', self.by_git(patch, 'a\n\nb\n\n'))
        self.assertEqual('a\n\nc\n\n',
                         diff.parse(patch)[0].apply('a\n\nb\n\n'))

    def test_hunk_that_is_cut_short(self):
        patch = patch_text('a\nb\nc\n', 'a\nd\nc\n')[:-3]
        self.assertIsNone(self.by_git(patch, 'a\nb\nc\n'))
        self.assertRaises(ValueError, diff.parse, patch)
