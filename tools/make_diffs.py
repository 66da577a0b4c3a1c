"""Write neutron_segdel/patch/diffs from patch-source and PyPI's releases.

Usage: python -m tools.make_diffs
"""

import textwrap

from neutron_segdel.patch import families
from tools import _draft
from tools import _routed_dhcp_diffs

SOURCE = _draft.SOURCE

IPAM = 'neutron/db/ipam_backend_mixin.py'
ML2_DB = 'neutron/plugins/ml2/db.py'
ML2_MANAGERS = 'neutron/plugins/ml2/managers.py'
MODULE = 'neutron/services/segments/safe_delete.py'
SEGMENTS_DB = 'neutron/services/segments/db.py'
SEGMENTS_PLUGIN = 'neutron/services/segments/plugin.py'

EXCEPTIONS_IMPORT = 'from neutron.services.segments import exceptions'
MODULE_IMPORT = 'from neutron.services.segments import safe_delete\n'


class Draft(_draft.Draft):
    def import_module(self, path: str, alias: str = '') -> None:
        line = f'{EXCEPTIONS_IMPORT}{alias}\n'
        self.replace(path, line, line + MODULE_IMPORT)


def hook_in(draft: Draft) -> None:
    draft.add(MODULE, 'safe_delete.py')

    draft.import_module(SEGMENTS_DB)
    line = '        previous_segment_ids = {\n'
    draft.replace(SEGMENTS_DB, line,
                  '        current_segment_ids = safe_delete.hold_existing(\n'
                  '            context, current_segment_ids)\n' + line)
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
    draft.replace(
        IPAM, '        subnet_obj.update()\n',
        "        with safe_delete.referring_to(s.get('segment_id')):\n"
        '            subnet_obj.update()\n')
    line = '            if segment.network_id != network_id:\n'
    draft.replace(
        IPAM, line,
        '            if not segment:\n'
        '                raise segment_exc.SegmentNotFound('
        'segment_id=segment_id)\n' + line)

    line = 'from neutron.plugins.ml2.common import exceptions as ml2_exc\n'
    draft.replace(ML2_MANAGERS, line, line + MODULE_IMPORT)
    line = '        """Delete a dynamic segment."""\n'
    draft.replace(
        ML2_MANAGERS, line, line +
        '        # Once deleted, its ID may belong to another network.\n'
        '        with safe_delete.locked(context, segment_id) as exists:\n'
        '            if exists:\n'
        '                self._release_dynamic_segment(context, segment_id)\n'
        '\n'
        '    def _release_dynamic_segment(self, context, segment_id):\n')


def _guard_vlan_update(draft: Draft) -> None:
    line = '        if len(segments) > 1:\n'
    draft.replace(
        families._VLAN_UPDATE_FILE, line,
        '        if not segments:\n'
        "            msg = _('The network has no segment to update.')\n"
        '            raise exc.InvalidInput(error_message=msg)\n' + line)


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


def update_tests(draft: Draft) -> None:
    folder = 'neutron/tests/unit/services/segments'
    # Not empty, since quilt and dpkg-source cannot add an empty file.
    draft.files[f'{folder}/__init__.py'] = (
        '"""Tests of the segments service plugin."""\n')
    draft.add(f'{folder}/test_safe_delete.py', 'test_safe_delete.py')
    test_db = 'neutron/tests/unit/plugins/ml2/test_db.py'
    draft.cut(test_db, '\n    def test__prevent_segment_delete',
              '\n\nclass Ml2DvrDBTestCase')
    draft.replace(test_db, 'from neutron_lib.plugins import directory\n', '')
    draft.replace(test_db, f'{EXCEPTIONS_IMPORT} as seg_exc\n', '')


def header(scope: str) -> str:
    return _draft.header('header.txt', scope)


def backport(draft: Draft, releases: str) -> str:
    hook_in(draft)
    allow_old_constants(draft)
    # One line of context is what lets a diff span many releases.
    return draft.diff(header(
        f'This is the backport for {releases}. The old callback in '
        'ml2/db.py is no longer subscribed. It stays, as its text differs '
        'between releases and their unit tests call it.'), context=1)


def stein() -> str:
    return backport(Draft('14.4.2'), '14.x, which neither changes a '
                    'segmentation ID nor refuses to delete a SLAAC subnet')


def early_train() -> str:
    draft = Draft('15.0.2')
    _guard_vlan_update(draft)
    return backport(draft, '15.0.x, which never refuses to delete a SLAAC '
                    'subnet')


def train() -> str:
    draft = Draft('16.0.0')
    free_slaac_subnets(draft)
    _guard_vlan_update(draft)
    return backport(draft, '15.1.0 to 25.x')


def epoxy() -> str:
    draft = Draft('29.0.0')
    hook_in(draft)
    free_slaac_subnets(draft)
    _guard_vlan_update(draft)
    remove_replaced_code(draft)
    update_tests(draft)
    draft.add('releasenotes/notes/safe-segment-delete-5d0f7c3e9a41b862.yaml',
              'release-note.yaml')
    return draft.diff(header(''), context=2)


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
    return {**{make.__name__.replace('_', '-'): make()
               for make in (stein, early_train, train, epoxy, unfix)},
            **_routed_dhcp_diffs.generate()}


if __name__ == '__main__':
    for name, text in generate().items():
        families.diff_path(name).write_text(text)
