"""What "segdel patch" tells people, and what it tells programs."""

import shlex
from typing import Any
from typing import Dict
from typing import Iterable
from typing import List

from neutron_segdel.patch import guard
from neutron_segdel.patch import inspection
from neutron_segdel.patch import series
from neutron_segdel.patch import states
from neutron_segdel.patch import tree as trees

_RESTART = {
    (): 'Nothing needs a restart.',
    ('dhcp-agents',): 'Restart the DHCP agent on this host.',
    ('servers',): '{}\nThe agents need no restart.',
    ('servers', 'dhcp-agents'):
        '{}\nDo the same on every host with a DHCP agent, and restart those '
        'agents after the servers.'}
_SERVERS = ('Restart the Neutron API and RPC servers (neutron-server, or the '
            'WSGI service and neutron-rpc-server) on every controller.')
_STOCK = {True: "has upstream's fix, but not the strict rules",
          False: 'affected by bug 1878632',
          None: 'cannot tell whether it is affected by bug 1878632'}


def status_lines(found: inspection.Inspection) -> List[str]:
    has = ', '.join(f'{name} is {topic.state}'
                    for name, topic in found.topics.items())
    said = {
        states.STOCK: _STOCK[found.upstream_fix],
        states.UNFIXED: "upstream's fix is disabled, so bug 1878632 shows",
        states.PATCHED: f'has {", ".join(found.topics)}, for the range '
                        f'{found.range.name}',
    }.get(found.state, f'{has}, for the range {found.range.name}')
    lines = obstacles(found, found.topics, True)
    if found.disk.read(guard.FILE) is None:
        said, lines = 'Neutron is not installed here', []
    if found.state == states.OUTDATED:
        said += f'; upgrade with: {_apply_command(found, found.topics)}'
    elif found.state == states.PARTIAL and not lines:
        said += '; "apply" completes it'
    elif found.state == states.STOCK:
        left = found.stock.changes_from(found.disk)
        said += '; "revert" removes what the patch left' * bool(left)
        lines += [f'Left: {found.disk.root / path}' for path in left]
    return [f'{found.state}: {said}', *lines]


def obstacles(found: inspection.Inspection, names: Iterable[str],
              to_apply: bool) -> List[str]:
    """What keeps those topics from being applied, or else undone."""
    def cause(path: str, usual: str) -> str:
        if (found.disk.read(path) or '').partition('\n')[0].endswith('\r'):
            return 'Its lines end in CRLF; check it out with autocrlf=false.'
        return f'{usual}; restore it from git or its package.'

    lines = []
    for name in names:
        topic = found.topics[name]
        edited = [path for path in topic.edited
                  if not (to_apply and trees.is_optional(path))]
        lines += [f'The topic {name} cannot be taken out of {path}. '
                  + cause(path, "The patch's lines there were edited")
                  for path in edited]
        if to_apply and topic.misfit and not edited:
            lines.append(f'The topic {name} does not fit {topic.misfit}. '
                         + cause(topic.misfit.path,
                                 'Unless it is newer than the patch, it was '
                                 'edited'))
    rest = _apply_command(found, names)
    if to_apply and lines and '--only' in rest:
        lines.append(f'To take the topics that fit: {rest}')
    return lines


def _apply_command(found: inspection.Inspection, names: Iterable[str]) -> str:
    fit = [name for name in names if found.topics[name].commits and
           not found.topics[name].misfit]
    has_misfit = any(topic.misfit for topic in found.topics.values())
    return f'segdel patch apply {shlex.quote(str(found.disk.root))}' + ''.join(
        f' --only {name}' for name in fit if has_misfit)


def left_out_lines(found: inspection.Inspection,
                   commits: List[series.Commit]) -> List[str]:
    names = {(commit.topic, commit.name) for commit in commits}
    paths = {file.path for commit in series.queued(found.range)
             for file in commit.diffs if (commit.topic, commit.name) in names}
    paths -= {file.path for commit in commits for file in commit.diffs}
    return [f'{path} is left as it is, as the changes to it do not fit. Some '
            'unit tests may fail.' for path in sorted(paths)
            if found.disk.ships(path) and not path.endswith('/__init__.py')]


def to_restart(paths: Iterable[str]) -> List[str]:
    """What runs the files, in the order in which to restart it."""
    return sorted({'dhcp-agents' if path.startswith('neutron/agent/')
                   else 'servers' for path in paths
                   if not trees.is_optional(path)}, reverse=True)


def restart_line(paths: Iterable[str]) -> str:
    return _RESTART[tuple(to_restart(paths))].format(_SERVERS)


def changed_files(before: trees.Tree, after: trees.Tree) -> Dict[str, str]:
    return {path: 'remove' if text is None else
            'add' if before.read(path) is None else 'change'
            for path, text in after.changes_from(before).items()}


def document(found: inspection.Inspection,
             files: Dict[str, str]) -> Dict[str, Any]:
    return {
        'root': str(found.disk.root),
        'range': found.range.name,
        'state': found.state,
        'topics': {name: {'state': topic.state,
                          'outdated': topic.state == states.OUTDATED,
                          'fits': not topic.misfit,
                          'misfit': topic.misfit and topic.misfit.path}
                   for name, topic in found.topics.items()},
        'files': [{'path': path, 'change': change}
                  for path, change in files.items()],
        'restart': to_restart(files),
    }
