"""What "segdel patch" tells people, and what it tells programs."""

import shlex
import textwrap
from typing import Any
from typing import Collection
from typing import Dict
from typing import Iterable
from typing import List

from neutron_segdel.patch import states
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.tree import files
from neutron_segdel.patch.tree import inspection
from neutron_segdel.patch.tree import marks

_RESTART = {
    (): 'Nothing needs a restart.',
    ('dhcp-agents',): 'Restart the DHCP agent on this host.',
    ('servers',): '{}\nThe agents need no restart.',
    ('servers', 'dhcp-agents'):
        '{}\nDo the same on every host with a DHCP agent, and restart those '
        'agents after the servers.'}
_SERVERS = ('Restart the Neutron API and RPC servers (neutron-server, or the '
            'WSGI service and neutron-rpc-server) on every controller.')
_STOCK = {True: "has upstream's fix for bug 1878632, and none of this patch",
          False: 'affected by bug 1878632',
          None: 'cannot tell whether it is affected by bug 1878632'}


def status_lines(found: inspection.Inspection) -> List[str]:
    has = ', '.join(f'{name} is {topic.state}'
                    for name, topic in found.topics.items())
    said = {
        states.STOCK: _STOCK[found.upstream_fix],
        states.UNFIXED: "upstream's fix is disabled, so bug 1878632 shows",
        states.PATCHED: f'has the topics {", ".join(found.topics)}, for '
                        f'Neutron {found.range.name}',
    }.get(found.state, f'{has}, for Neutron {found.range.name}')
    lines = obstacles(found, states.PATCHED, found.topics)
    if found.tree.read(marks.GUARD_FILE) is None:
        said, lines = 'Neutron is not installed here', []
    if found.conflicts:
        said = 'a merge is not finished'
    elif found.state == states.OUTDATED:
        said += f'; upgrade with: {_apply_command(found, found.topics)}'
    elif found.state == states.PARTIAL and not lines:
        said += '; "apply" completes it'
    elif found.state == states.STOCK:
        left = found.stock.changes_from(found.tree)
        said += '; "revert" removes what the patch left' if left else ''
        lines += [f'Left: {found.root / path}' for path in left]
    return [f'{found.state}: {said}', *lines]


def refusal(found: inspection.Inspection, state: str,
            names: Collection[str]) -> str:
    return (f'cannot make {found.root} {state}. Nothing was changed.\n'
            + '\n'.join(obstacles(found, state, names)))


def obstacles(found: inspection.Inspection, state: str,
              names: Collection[str]) -> List[str]:
    lines = [_obstacle(found, *each) for each in found.obstacles(state, names)]
    rest = _apply_command(found, names)
    if state == states.PATCHED and lines and '--only' in rest:
        lines.append(f'To take the topics that fit: {rest}')
    return lines


def _obstacle(found: inspection.Inspection, name: str, path: str) -> str:
    if path in found.conflicts:
        return f'{path} has conflict markers; finish or abort that merge.'
    what = f'cannot be taken out of {path}'
    cause = "The patch's lines there were edited"
    if path not in found.topics[name].edited:
        what = f'does not fit {found.topics[name].misfit}'
        cause = 'Unless it is newer than the patch, it was edited'
    return f'The topic {name} {what}. ' + (
        'Its lines end in CRLF; check it out with autocrlf=false.'
        if (found.tree.read(path) or '').partition('\n')[0].endswith('\r') else
        f'{cause}; restore it from git or its package.')


def _apply_command(found: inspection.Inspection, names: Iterable[str]) -> str:
    fit = [name for name in names if found.topics[name].commits and
           not found.obstacles(states.PATCHED, [name])]
    flags = [f' --only {name}' for name in fit
             if found.obstacles(states.PATCHED, found.topics)]
    return f'segdel patch apply {shlex.quote(str(found.root))}{"".join(flags)}'


def left_out_lines(found: inspection.Inspection,
                   commits: List[series.Commit]) -> List[str]:
    names = {commit.name for commit in commits}
    paths = {file.path for commit in series.queued(found.range)
             for file in commit.diffs if commit.name in names}
    paths -= {file.path for commit in commits for file in commit.diffs}
    return [f'{path} is left as it is, as the changes to it do not fit. Some '
            'unit tests may fail.' for path in sorted(paths)
            if found.tree.ships(path) and not path.endswith('/__init__.py')]


def restart_line(paths: Iterable[str]) -> str:
    return _RESTART[tuple(series.to_restart(paths))].format(_SERVERS)


def commit(row: Dict[str, Any]) -> str:
    return ('{name}{0}\n{1}\n    topic {topic}, +{added} -{removed} lines, '
            'Neutron {releases}, needs {2}').format(
        f': {row["has"]}' if row['has'] else '',
        textwrap.indent(textwrap.fill(row['fault'], 75), '    '),
        ' and '.join(row['needs']) or 'no other', **row)


def changed_files(before: files.Tree, after: files.Tree) -> Dict[str, str]:
    return {path: 'remove' if text is None else
            'add' if before.read(path) is None else 'change'
            for path, text in after.changes_from(before).items()}


def document(found: inspection.Inspection,
             changes: Dict[str, str]) -> Dict[str, Any]:
    return {
        'root': str(found.root),
        'range': found.range.name,
        'state': found.state,
        'topics': {name: {'state': topic.state,
                          'outdated': topic.state == states.OUTDATED,
                          'fits': not topic.misfit,
                          'misfit': topic.misfit and topic.misfit.path}
                   for name, topic in found.topics.items()},
        'files': [{'path': path, 'change': change}
                  for path, change in changes.items()],
        'restart': series.to_restart(changes),
    }
