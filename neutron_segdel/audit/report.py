"""The audit's findings as text."""

import collections
from collections.abc import Mapping
from collections.abc import Sequence
import dataclasses

from neutron_segdel.audit import findings
from neutron_segdel.console import tables


@dataclasses.dataclass
class Seen:
    # How many of each kind of resource were read.
    counts: Mapping[str, int] = dataclasses.field(default_factory=dict)
    # What was not looked at, and why.
    not_read: list[str] = dataclasses.field(default_factory=list)
    found: list[findings.Finding] = dataclasses.field(default_factory=list)
    # How many ports' segments could not be judged, for each reason.
    not_judged: Mapping[str, int] = dataclasses.field(default_factory=dict)
    # Of a part of the audit. The other findings stand.
    failure: Exception | None = None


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
    table = tables.markdown([
        ['Resource', 'Id', 'Name', 'Project', 'Network', 'Certain', 'Detail'],
        *([printable(cell).replace('|', '\\|') for cell in (
            each.resource, each.id, each.name, each.project_id,
            each.network_id, 'guess' if each.guess else 'yes', each.detail)]
          for each in found)])
    return '\n'.join([f'{found[0].kind}: {len(found)}', table, found[0].remedy,
                      *_commands(found), ''])


def text(seen: Seen) -> str:
    """Its last line sums it up, with what was not seen."""
    found = seen.found
    sections = collections.defaultdict(list)
    for each in sorted(found, key=lambda one: findings.KINDS.index(one.kind)):
        sections[each.kind, each.remedy].append(each)
    return '\n'.join([*map(_section, sections.values()), printable(' '.join([
        f'{len(found) or "No"} finding(s) in '
        + ', '.join(f'{count} {kind}' for kind, count in seen.counts.items())
        + '.',
        *(f'Not judged: the segment of {count} port(s): {why}.'
          for why, count in seen.not_judged.items()),
        *(f'Did not look at {what}.' for what in seen.not_read),
        'It cannot see every fault; --sql lists those.']))])
