"""The audit's findings as text, with the SQL that settles what REST cannot."""

from collections.abc import Mapping
from collections.abc import Sequence
import uuid

from neutron_segdel import output
from neutron_segdel.audit import findings

SQL = {
    'ports bound to a segment that is gone':
        'SELECT port_id, host FROM ml2_port_binding_levels '
        'WHERE segment_id IS NULL;',
    'VLAN ids that are held with no segment':
        'SELECT physical_network, vlan_id FROM ml2_vlan_allocations a WHERE '
        'allocated AND NOT EXISTS (SELECT 1 FROM networksegments s WHERE '
        "s.network_type = 'vlan' AND s.physical_network = a.physical_network "
        'AND s.segmentation_id = a.vlan_id);',
    'VLAN ids that a segment has, and Neutron would hand out':
        'SELECT s.id, s.network_id FROM networksegments s JOIN '
        'ml2_vlan_allocations a ON a.physical_network = s.physical_network '
        "AND a.vlan_id = s.segmentation_id WHERE s.network_type = 'vlan' "
        'AND NOT a.allocated;',
}


def sql(segment_id: str | None) -> dict[str, str]:
    if not segment_id:
        return SQL
    return {**SQL, 'ports bound to that segment':
            'SELECT port_id, host FROM ml2_port_binding_levels '
            f"WHERE segment_id = '{uuid.UUID(segment_id)}';"}


def printable(text: str) -> str:
    """So that a name can neither end its line nor drive the terminal."""
    return ''.join(letter if letter.isprintable()
                   else letter.encode('unicode_escape').decode()
                   for letter in text)


def _section(kind: str, found: Sequence[findings.Finding]) -> str:
    table = output.table([
        ['Resource', 'Id', 'Name', 'Project', 'Network', 'Certain', 'Detail'],
        *([printable(cell).replace('|', '\\|') for cell in (
            each.resource, each.id, each.name, each.project_id,
            each.network_id, 'guess' if each.guess else 'yes', each.detail)]
          for each in found)])
    commands = dict.fromkeys(f'    {printable(command)}' for each in found
                             for command in each.commands)
    return '\n'.join([f'{kind}: {len(found)}', table, findings.REMEDIES[kind],
                      *commands, ''])


def text(found: Sequence[findings.Finding], counts: Mapping[str, int],
         queries: Mapping[str, str]) -> str:
    return '\n'.join([
        *(_section(kind, of_kind) for kind in findings.REMEDIES
          if (of_kind := [each for each in found if each.kind == kind])),
        f'{len(found) or "No"} finding(s) in '
        + ', '.join(f'{count} {kind}' for kind, count in counts.items()) + '.',
        "REST cannot show all. On Neutron's database, these only read:",
        *(f'    -- {what}\n    {query}' for what, query in queries.items())])
