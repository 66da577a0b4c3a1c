"""A finding, and its remedy. A guess never gets a command that writes."""

from collections.abc import Sequence
import contextvars
import dataclasses
import re
import shlex
import uuid

from neutron_segdel.audit import snapshot

Resource = snapshot.Resource
BLOCKER = 'blocks the segment'
# The one that is audited. The shell that runs a command may have another.
REGION = contextvars.ContextVar('region', default='')


@dataclasses.dataclass(frozen=True)
class Remedy:
    kind: str
    text: str
    # What traffic its commands interrupt, if any.
    interrupts: str = ''
    guess: bool = False
    # Whether an agent or a driver that is at work may yet end the finding.
    may_pass: bool = False
    # Whether --repair does it.
    repairs: bool = False


@dataclasses.dataclass(frozen=True)
class Finding:
    cure: Remedy
    resource: str
    id: str
    name: str
    project_id: str
    network_id: str
    detail: str
    # In order. If one fails, the rest must not run.
    commands: list[str]

    def as_json(self) -> Resource:
        fields = {**vars(self), 'kind': self.cure.kind,
                  'remedy': self.cure.text, 'guess': self.cure.guess,
                  'interrupts': self.cure.interrupts}
        del fields['cure']
        return fields


def make(remedy: Remedy, resource: str, item: Resource, detail: str,
         *commands: str) -> Finding:
    return Finding(remedy, resource, item['id'], item['name'],
                   item['project_id'], item['network_id'], detail,
                   list(commands))


def openstack(*words: str) -> str:
    return shlex.join(['openstack', *_region_flags(), *words])


def repair(network_id: str) -> str:
    # Not "openstack network set --enable": with no change, it sends nothing.
    return shlex.join(['segdel', 'audit', *_region_flags(), '--repair',
                       f'--network={network_id}'])


def _region_flags() -> list[str]:
    return [f'--os-region-name={REGION.get()}'] if REGION.get() else []


def mysql(statement: str) -> str:
    """Return a mysql command. Pass only constants and sql_ids() in it."""
    return f'mysql neutron -e "{statement}"'


def is_id(text: str) -> bool:
    return bool(re.fullmatch(r'[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}',
                             text))


def sql_ids(items: Sequence[Resource]) -> str:
    return ', '.join(f"'{uuid.UUID(item['id'])}'" for item in items)
