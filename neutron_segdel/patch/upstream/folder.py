"""A packager's folder of patches, with quilt's file "series"."""

import pathlib
import re
from typing import Dict

from neutron_segdel.console import errors
from neutron_segdel.patch.tree import files

_ENTRY = re.compile(r'(?P<off>[#\s]*)(?P<file>segdel-(?P<topic>[a-z]+)-\d\d-'
                    r'(?P<name>[\w-]+)\.patch)(?P<rest>.*)')


class Folder:
    def __init__(self, path: pathlib.Path) -> None:
        self.files = files.Tree(path)
        self._lines = (self.files.read('series') or '').splitlines()
        entries = list(filter(None, map(_ENTRY.match, self._lines)))
        # Our lines, by the commit's name.
        self.active = {each['name']: each for each in entries
                       if '#' not in each['off']}
        self.commented_out = {each['name'] for each in entries
                              if each['name'] not in self.active}

    def changes(self, mails: Dict[str, str], tree: files.Tree) -> files.Texts:
        """Replace an earlier export of these topics, and keep all else."""
        new = list(filter(None, map(_ENTRY.match, mails)))
        old = {each.string: each['file'] for each in self.active.values()
               if any(each['topic'] == mail['topic'] for mail in new)}
        lines = [line for line in self._lines if line not in old]
        place = min(map(self._lines.index, old), default=len(lines))
        rests = {name: each['rest'] for name, each in self.active.items()}
        lines[place:place] = [each['file'] + rests.get(each['name'], '')
                              for each in new]
        # To pop a patch, quilt needs it as it was, and in its place.
        pushed = (tree.read('.pc/applied-patches') or '').split()
        pushed = pushed[min((pushed.index(name) for name in old.values()
                             if name in pushed), default=len(pushed)):]
        order = re.findall(r'(?m)^\s*([^#\s]+)', '\n'.join(lines[place:]))
        if order[:len(pushed)] != pushed or any(
                _diffs(self.files.read(name) or '') != _diffs(mails[name])
                for name in pushed if name in mails):
            raise errors.SegdelError(
                'this would change or move a patch that quilt has pushed. '
                f'Nothing was changed. Run "quilt pop {len(pushed)}" first')
        return {**dict.fromkeys(old.values()), **mails,
                'series': '\n'.join(lines) + '\n'}


def _diffs(mail: str) -> str:
    return mail.partition('\n---\n')[2]
