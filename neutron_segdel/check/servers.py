"""Tell from their refusals whether the running API servers are patched."""

from collections.abc import Callable
from collections.abc import Iterator
import dataclasses
import re

from neutron_segdel.check import survey
from neutron_segdel.cloud import agents as cloud_agents
from neutron_segdel.cloud import login as logins
from neutron_segdel.console import errors
from neutron_segdel_tempest.common import calls
from neutron_segdel_tempest.common import hosts

# Each on a new connection. Dealt out at random, they miss a given one of ten
# servers once in 500 runs.
QUESTIONS = 60
REFUSAL = 'The segment is still bound with '
# Stock gives the number of ports or their ids, never both.
PATCHED = re.compile(rf'{REFUSAL}\d+ port\(s\): ')
_UNSEEN = ('That shows only the segment-delete commits. For their version, '
           'and for the others, run "segdel patch status" on each host')
_RESTART = ('Apply the patch on every controller, and restart its Neutron '
            'servers')


@dataclasses.dataclass(frozen=True)
class Census:
    from_patched: int = 0
    from_stock: int = 0
    # Why the questions ended early, if they did.
    problem: str = ''

    @property
    def patched(self) -> str:
        if self.from_patched and self.from_stock:
            return 'some'
        if self.problem:
            return 'unknown'
        return 'all' if self.from_patched else 'none'

    def __str__(self) -> str:
        evidence = (f'{self.from_patched} of '
                    f'{self.from_patched + self.from_stock} refusals came '
                    'from patched code')
        if self.patched == 'all':
            return f'Servers patched: all; {evidence}. {_UNSEEN}.'
        said = (self.problem if self.patched == 'unknown'
                else f'{evidence}. {_RESTART}')
        return f'Servers patched: {self.patched}; {said}.'


NOT_ASKED = Census(problem='they were not asked')


def ask(login: logins.Login, layout: survey.Layout, name: str,
        should_stop: Callable[[], bool]) -> Census:
    """Count the patched refusals. The caller deletes the network ``name``."""
    if should_stop():
        return NOT_ASKED
    answers: list[bool] = []
    problem = ''
    try:
        with logins.plain_errors():
            segment = _blocked_segment(login, layout, name)
            for is_patched in _refusals(login, segment):
                answers.append(is_patched)
                if should_stop():
                    raise errors.SegdelError('interrupted')
    except errors.SegdelError as error:
        problem = str(error)
    return Census(answers.count(True), answers.count(False), problem)


def _blocked_segment(login: logins.Login, layout: survey.Layout,
                     name: str) -> str:
    """Create a segment with a bound port, and no DHCP port to destroy."""
    mapped = (hosts.physnets_by_chassis if layout.backend == 'ovn'
              else hosts.physnets_by_dhcp_host)(cloud_agents.read(login))
    host = min((host for host, physnets in mapped.items()
                if layout.physnet in physnets), default='')
    network = login.api.create_network(name=name, **{
        'provider:network_type': 'vlan',
        'provider:physical_network': layout.physnet})['network']['id']
    login.api.create_port(network_id=network, **{'binding:host_id': host})
    return login.api.list_segments(network_id=network)['segments'][0]['id']


def _refusals(login: logins.Login, segment: str) -> Iterator[bool]:
    for _ in range(QUESTIONS):
        answer = calls.attempt(f'DELETE /v2.0/segments/{segment}',
                               lambda: login.api.delete_segment(segment))
        if not (answer.is_segment_in_use and REFUSAL in answer.message):
            raise errors.SegdelError('a bound port should have blocked '
                                     + ' '.join(str(answer).split()))
        yield bool(PATCHED.search(answer.message))
