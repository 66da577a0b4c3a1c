"""The audit's findings as text."""

import collections
from collections.abc import Mapping
from collections.abc import Sequence

from neutron_segdel.audit import findings
from neutron_segdel.audit import view as views
from neutron_segdel.console import tables


def _commands(found: Sequence[findings.Finding]) -> list[str]:
    """Join each network's commands with &&, so that a failure ends them."""
    by_network: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for each in found:
        by_network[each.network_id].update(dict.fromkeys(each.commands))
    chains = list(dict.fromkeys(
        ' &&\n'.join(f'    {tables.printable(line)}' for line in commands)
        for commands in by_network.values() if commands))
    if chains and found[0].cure.interrupts:
        return [f'Interrupts traffic: {found[0].cure.interrupts}.', *chains]
    return chains


def _section(found: Sequence[findings.Finding]) -> str:
    """Format the findings that share one remedy: table, text, commands."""
    table = tables.markdown([
        ['Resource', 'Id', 'Name', 'Project', 'Network', 'Certain', 'Detail'],
        *([tables.printable(cell).replace('|', '\\|') for cell in (
            each.resource, each.id, each.name, each.project_id,
            each.network_id, 'guess' if each.cure.guess else 'yes',
            each.detail)] for each in found)])
    return '\n'.join([f'{found[0].cure.kind}: {len(found)}', table,
                      found[0].cure.text, *_commands(found), ''])


def _count(number: int, noun: str) -> str:
    return f'{number} {noun}{"s" * (number != 1)}'


def text(found: Sequence[findings.Finding], view: views.View,
         ignored: Mapping[str, int]) -> str:
    """Format the report. Its last line sums up, and says what was not seen."""
    sections = collections.defaultdict(list)
    # The repair audits again, so it comes after the other remedies.
    for each in sorted(found, key=lambda one: one.cure.repairs):
        sections[each.cure].append(each)
    read = ', '.join(_count(count, kind[:-1])
                     for kind, count in view.cloud.counts.items())
    total = sum(ignored.values())
    summary = ' '.join([
        _count(len(found), 'finding') if found else 'No finding',
        f'in {read}.',
        *[f'Ignored {total} more.'] * bool(total),
        *(f'--ignore {key} matched nothing.'
          for key, count in ignored.items() if not count),
        *(f'Not judged: the segment of {_count(count, "port")}: {why}.'
          for why, count in view.not_judged.most_common()),
        *(f'Did not look at {what}.' for what in view.not_read),
        '--sql describes the faults that an audit cannot see.'])
    return '\n'.join([*map(_section, sections.values()),
                      tables.printable(summary)])
