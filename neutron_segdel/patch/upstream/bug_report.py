"""A commit's bug report, under the headings of Neutron's template."""

import re
from typing import Dict
from typing import List

from neutron_segdel.patch.commits import message
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.upstream import listing

SETUPS = series.QUEUE / 'setups.txt'


def _parts(commit: series.Commit) -> List[Dict[str, str]]:
    """Return the set-ups that a commit names, and then its own trailers."""
    setups = {each.get('Name'): each for each in map(
        message.fields, SETUPS.read_text('utf-8').split('\n\n'))}
    return [*(setups[name] for name in message.names(commit.message, 'Setup')),
            message.split(commit.message)[1]]


def text(commit: series.Commit) -> str:
    parts = _parts(commit)

    def script(field: str) -> str:
        return '\n'.join(part[field] for part in parts if field in part)

    def prose(field: str) -> str:
        # Launchpad wraps the lines.
        return ' '.join(script(field).split())

    base = listing.ranges_with(commit.name)[-1].base
    subject, fault = commit.message.replace('``', '').split('\n\n')[:2]
    if 'Order' in parts[-1]:
        steps = f'{script("Steps")}\n\nThe order matters. {prose("Order")}'
        how = ('This forces that order:\n'
               + re.sub(r' *\\\n *', ' ', script('Shown-By')))
    else:
        steps = script('Steps')
        how = ('This starts such a cloud, with a shell for the steps:\n'
               f'sudo tools/segdel lab --neutron {base} --state stock '
               + prose('Lab')).rstrip()
        if script('In-Lab'):
            how += f'\n\nIn that shell, first run:\n{script("In-Lab")}'
    actual = prose('Actual')
    if script('Logged'):
        actual += f'\n\nNeutron logs:\n{script("Logged")}'
    return '\n\n'.join(f'{heading}:\n{body}' for heading, body in (
        ('Summary', prose('Fault')),
        ('High level description', ' '.join(fault.split())),
        ('Pre-conditions', prose('Given')),
        ('Step-by-step reproduction steps', steps),
        ('Expected output', prose('Expected')),
        ('Actual output', actual),
        ('Version', f'Neutron {listing.releases(commit.name)}. The fix is '
                    f'"{subject}".'),
        ('Environment', 'A checkout of neutron-segdel-tempest, on Debian. '
                        + how),
        ('Perceived severity', prose('Severity'))))
