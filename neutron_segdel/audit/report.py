"""The audit's findings as text, with the SQL that settles what REST cannot."""

import collections
from collections.abc import Mapping
from collections.abc import Sequence

from neutron_segdel import output
from neutron_segdel.audit import bindings
from neutron_segdel.audit import blockers
from neutron_segdel.audit import findings

SQL = {
    'ports bound to a segment that is gone': bindings.SQL,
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


def sql(segment: findings.Resource | None) -> dict[str, str]:
    if not segment:
        return SQL
    return {**SQL, 'ports bound to that segment': blockers.sql(segment)}


def printable(text: str) -> str:
    """So that a name can neither end its line nor drive the terminal."""
    return ''.join(letter if letter.isprintable()
                   else letter.encode('unicode_escape').decode()
                   for letter in text)


def _commands(found: Sequence[findings.Finding]) -> list[str]:
    """One chain for each network, which a failed step ends."""
    by_network: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for each in found:
        by_network[each.network_id].update(dict.fromkeys(each.commands))
    chains = list(dict.fromkeys(
        ' &&\n'.join(f'    {printable(command)}' for command in commands)
        for commands in by_network.values() if commands))
    if chains and found[0].interrupts:
        return [f'Interrupts traffic: {found[0].interrupts}.', *chains]
    return chains


def _section(found: Sequence[findings.Finding]) -> str:
    """Of findings with one remedy."""
    table = output.table([
        ['Resource', 'Id', 'Name', 'Project', 'Network', 'Certain', 'Detail'],
        *([printable(cell).replace('|', '\\|') for cell in (
            each.resource, each.id, each.name, each.project_id,
            each.network_id, 'guess' if each.guess else 'yes', each.detail)]
          for each in found)])
    return '\n'.join([f'{found[0].kind}: {len(found)}', table, found[0].remedy,
                      *_commands(found), ''])


def text(found: Sequence[findings.Finding], counts: Mapping[str, int],
         not_judged: Mapping[str, int], queries: Mapping[str, str],
         not_read: Sequence[str] = ()) -> str:
    sections = collections.defaultdict(list)
    for each in sorted(found, key=lambda one: findings.KINDS.index(one.kind)):
        sections[each.kind, each.remedy].append(each)
    return '\n'.join([
        *map(_section, sections.values()),
        f'{len(found) or "No"} finding(s) in '
        + ', '.join(f'{count} {kind}' for kind, count in counts.items()) + '.',
        *(f'Not judged: the segment of {count} port(s): {printable(why)}.'
          for why, count in not_judged.items()),
        *(f'Did not look at {printable(what)}.' for what in not_read),
        "REST cannot show all. On Neutron's database, these only read:",
        *(f'    -- {what}\n    {query}' for what, query in queries.items())])
