"""What "segdel patch" tells people, and what it tells programs."""

from typing import Any
from typing import Dict
from typing import List

from neutron_segdel.patch import applier
from neutron_segdel.patch import inspection
from neutron_segdel.patch import series
from neutron_segdel.patch import topics
from neutron_segdel.patch import tree as trees

_RESTART = {
    topics.SERVERS:
        'Restart the Neutron API and RPC servers (neutron-server, or the WSGI '
        'service and neutron-rpc-server) on every controller.',
    topics.DHCP_AGENTS:
        'Do the same on every host with a DHCP agent, and restart those '
        'agents after the servers.',
}


def describe(status: applier.Status) -> str:
    if status.state == applier.PATCHED:
        return f'patched: has the {status.family} diff'
    if status.state == applier.PARTIAL:
        return 'partial: has only part of the patch; "apply" completes it'
    if status.state == applier.UNFIXED:
        return "unfixed: upstream's fix is disabled, so bug 1878632 shows"
    if status.upstream_fix:
        return "stock: has upstream's fix, but not the strict rules"
    return 'stock: affected by bug 1878632'


def status_lines(found: inspection.Inspection) -> List[str]:
    lines = [describe(applier.status_of(found))]
    if found.state == applier.PARTIAL:
        lines.append('Topics: {}.'.format(', '.join(
            f'{name} is {topic.state}'
            for name, topic in found.topics.items())))
    if any(topic.is_outdated for topic in found.topics.values()):
        lines.append(
            'That is not the text that fits today; "apply" upgrades it.')
    if found.state in (applier.PATCHED, applier.PARTIAL):
        lines += misfit_lines(found)
    return lines


def misfit_lines(found: inspection.Inspection) -> List[str]:
    return [f'The topic {name} is left out, as {topic.misfit} was edited or '
            'is newer than it. Restore that file, or port the commits in '
            f'{series.QUEUE}.'
            for name, topic in found.topics.items() if topic.misfit]


def left_out_lines(plan: applier.Plan) -> List[str]:
    return [f'{path} is left as it is, as the changes to it do not fit. Some '
            'unit tests may fail.' for text in plan.texts
            for path in sorted(text.left_out)
            if not path.endswith('/__init__.py')]


def restart_lines(files: Dict[str, str]) -> List[str]:
    names = topics.to_restart(files)
    lines = [_RESTART[name] for name in names]
    if topics.DHCP_AGENTS not in names:
        lines.append('The agents need no restart.' if names
                     else 'Nothing needs a restart.')
    elif topics.SERVERS not in names:
        lines = ['Restart the DHCP agent on this host.']
    return lines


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
                          'outdated': topic.is_outdated,
                          'fits': not topic.misfit,
                          'misfit': topic.misfit or None}
                   for name, topic in found.topics.items()},
        'files': [{'path': path, 'change': change}
                  for path, change in files.items()],
        'restart': topics.to_restart(files),
    }
