"""Write neutron_segdel/patch/diffs from patch-source and PyPI's releases.

Usage: python -m tools.make_diffs
"""

import dataclasses
import difflib
import pathlib
import textwrap

from neutron_segdel.patch import diff
from neutron_segdel.patch import families
from tools import pypi_trees

SOURCE = pathlib.Path(__file__).parents[1] / 'patch-source'

IPAM = 'neutron/db/ipam_backend_mixin.py'
ML2_DB = 'neutron/plugins/ml2/db.py'
MODULE = 'neutron/services/segments/safe_delete.py'
SEGMENTS_DB = 'neutron/services/segments/db.py'
SEGMENTS_PLUGIN = 'neutron/services/segments/plugin.py'

EXCEPTIONS_IMPORT = 'from neutron.services.segments import exceptions'
MODULE_IMPORT = 'from neutron.services.segments import safe_delete\n'


@dataclasses.dataclass
class Draft:
    """Edits to one release, kept in memory."""

    version: str
    files: dict[str, str] = dataclasses.field(default_factory=dict)

    def original(self, path: str) -> str:
        file = pypi_trees.fetch(self.version) / path
        return file.read_text() if file.exists() else ''

    def text(self, path: str) -> str:
        return self.files.get(path) or self.original(path)

    def add(self, path: str, source_name: str) -> None:
        self.files[path] = (SOURCE / source_name).read_text()

    def replace(self, path: str, old: str, new: str) -> None:
        if self.text(path).count(old) != 1:
            raise SystemExit(f'{self.version} {path}: no single {old!r}')
        self.files[path] = self.text(path).replace(old, new)

    def cut(self, path: str, first: str, up_to: str) -> None:
        """Remove from the text ``first`` to just before ``up_to``."""
        text = self.text(path)
        start = text.index(first)
        self.replace(path, text[start:text.index(up_to, start + 1)], '')

    def import_module(self, path: str, alias: str = '') -> None:
        line = f'{EXCEPTIONS_IMPORT}{alias}\n'
        self.replace(path, line, line + MODULE_IMPORT)

    def diff(self, header: str, context: int) -> str:
        return header + ''.join(self._file_diff(path, context)
                                for path in sorted(self.files))

    def _file_diff(self, path: str, context: int) -> str:
        """With more context where a hunk would fit in two places."""
        old, new = self.original(path), self.files[path]
        text = ''.join(difflib.unified_diff(
            old.splitlines(True), new.splitlines(True),
            f'a/{path}' if old else '/dev/null', f'b/{path}', n=context))
        [parsed] = diff.parse(text)
        try:
            parsed.reversed().apply(parsed.apply(old))
        except diff.Mismatch:
            return self._file_diff(path, context + 1)
        return text


def hook_in(draft: Draft) -> None:
    draft.add(MODULE, 'safe_delete.py')

    draft.import_module(SEGMENTS_DB)
    draft.replace(
        SEGMENTS_DB,
        'in DB\n        with db_api.CONTEXT_WRITER.using(context):\n',
        'in DB\n        with safe_delete.transaction(context, segment_dict, '
        'for_net_delete):\n')

    draft.import_module(ML2_DB, ' as seg_exc')
    draft.replace(ML2_DB,
                  'subscribe(_prevent_segment_delete_with_port_bound,',
                  'subscribe(safe_delete.prevent_delete_with_port_bound,')
    draft.replace(
        ML2_DB,
        '        for level in levels:\n'
        '            level.create()\n',
        '        # Bind again if the chosen segment has just been deleted.\n'
        '        with db_api.exc_to_retry(db_exc.DBReferenceError):\n'
        '            for level in levels:\n'
        '                level.create()\n')

    draft.import_module(IPAM, ' as segment_exc')
    draft.replace(IPAM,
                  '        subnet.create()\n',
                  '        with safe_delete.referring_to(segment_id):\n'
                  '            subnet.create()\n')


def free_slaac_subnets(draft: Draft) -> None:
    draft.import_module(SEGMENTS_PLUGIN)
    line = '            fixed_ips = [f for f in port.fixed_ips if f.subnet_id'
    draft.replace(SEGMENTS_PLUGIN, line,
                  '            if safe_delete.is_auto_deletable(port):\n'
                  '                continue\n\n' + line)


def allow_old_constants(draft: Draft) -> None:
    draft.replace(MODULE, 'from neutron.common import _constants\n', '')
    draft.replace(MODULE, '_constants.AUTO_DELETE', 'AUTO_DELETE')
    draft.replace(MODULE, 'LOG = ', textwrap.dedent('''\
        try:
            from neutron.common._constants import AUTO_DELETE_PORT_OWNERS
        except ImportError:
            # Up to 16.0.0 this list is in a module that imports this one.
            AUTO_DELETE_PORT_OWNERS = [constants.DEVICE_OWNER_DHCP]

        LOG = '''))


def remove_replaced_code(draft: Draft) -> None:
    draft.cut(ML2_DB, 'def _prevent_segment_delete', 'def subscribe')
    for line in ('from neutron_lib import exceptions as nlib_exc',
                 'from neutron._i18n import _',
                 'from neutron.services.segments import db as seg_db',
                 f'{EXCEPTIONS_IMPORT} as seg_exc'):
        draft.replace(ML2_DB, f'{line}\n', '')

    ports = 'neutron/objects/ports.py'
    draft.cut(ports, '    @classmethod\n    @db_api.CONTEXT_READER\n'
              '    def get_auto_deletable_port_ids', '    @classmethod')
    draft.replace(ports, 'from neutron.common import _constants\n', '')


def update_tests(draft: Draft) -> None:
    draft.add('neutron/tests/unit/extensions/test_segment_safe_delete.py',
              'test_safe_delete.py')
    draft.cut('neutron/tests/unit/objects/test_ports.py',
              '    def _test_get_auto_deletable_ports',
              '    def test_get_port_from_mac_and_pci_slot_no_ports')
    test_db = 'neutron/tests/unit/plugins/ml2/test_db.py'
    draft.cut(test_db, '\n    def test__prevent_segment_delete',
              '\n\nclass Ml2DvrDBTestCase')
    draft.replace(test_db, 'from neutron_lib.plugins import directory\n', '')
    draft.replace(test_db, f'{EXCEPTIONS_IMPORT} as seg_exc\n', '')


def header(scope: str) -> str:
    return (SOURCE / 'header.txt').read_text().format(
        scope=textwrap.fill(scope, 72))


def backport(draft: Draft, releases: str) -> str:
    hook_in(draft)
    allow_old_constants(draft)
    # One line of context is what lets a diff span many releases.
    return draft.diff(header(
        f'This is the backport for {releases}. The old callback in '
        'ml2/db.py is no longer subscribed. It stays, as its text differs '
        'between releases and their unit tests call it.'), context=1)


def stein() -> str:
    return backport(Draft('14.4.2'), '14.0.0 to 15.0.2, which never refuse '
                    'to delete a SLAAC subnet')


def train() -> str:
    draft = Draft('16.0.0')
    free_slaac_subnets(draft)
    return backport(draft, '15.1.0 to 25.x')


def epoxy() -> str:
    draft = Draft('29.0.0')
    hook_in(draft)
    free_slaac_subnets(draft)
    remove_replaced_code(draft)
    update_tests(draft)
    draft.add('releasenotes/notes/safe-segment-delete-5d0f7c3e9a41b862.yaml',
              'release-note.yaml')
    return draft.diff(header('This applies to 26.0.0 and later.'), context=2)


def unfix() -> str:
    draft = Draft('29.0.0')
    draft.replace(ML2_DB, 'if proper_port_count:',
                  'if proper_port_count or auto_delete_port_ids:')
    return draft.diff(
        'Subject: [PATCH] DO NOT MERGE: bring bug 1878632 back\n\n'
        'A DHCP port blocks the delete of its segment again, which shows\n'
        'that the scenarios can fail. For any release with the fix.\n---\n',
        context=1)


def generate() -> dict[str, str]:
    return {make.__name__: make() for make in (stein, train, epoxy, unfix)}


if __name__ == '__main__':
    for name, text in generate().items():
        families.diff_path(name).write_text(text)
