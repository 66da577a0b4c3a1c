"""What the scenarios share: skips, the layout check, rounds and assertions."""

from collections.abc import Callable
from collections.abc import Iterable
from collections.abc import Iterator
import functools
import json
import time
from typing import Any

from oslo_concurrency.fixture import lockutils
from oslo_log import log
from tempest import config
from tempest import test
from testtools import content
from testtools import content_type

from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import calls
from neutron_segdel_tempest.common import cloud
from neutron_segdel_tempest.common import hosts
from neutron_segdel_tempest.common import nova_cloud
from neutron_segdel_tempest.common import outcomes
from neutron_segdel_tempest.common import report
from neutron_segdel_tempest.common import sweep
from neutron_segdel_tempest.common import waiters

CONF = config.CONF
LOG = log.getLogger(__name__)


def repeated(scenario: Callable[[Any], None]) -> Callable[[Any], None]:
    """Run a scenario [segdel] rounds times, and count those that hit the bug.

    This is no retry: each round has new resources, and all must pass.
    """
    @functools.wraps(scenario)
    def run_rounds(self: 'SegmentTest') -> None:
        refusals = []
        seconds = self.report['round_seconds'] = []
        for played in range(1, CONF.segdel.rounds + 1):
            started = time.monotonic()
            try:
                scenario(self)
            except report.SegmentStillBound as refusal:
                refusals.append(refusal)
            self.report.update(rounds=played, refused=len(refusals))
            if refusals:
                bug = report.SegmentStillBound(
                    f'In {len(refusals)} of {played} rounds, first this one: '
                    f'{refusals[0]}')
                # At once, as what follows may fail.
                self.report.update(failure=report.BUG, message=str(bug))
            try:
                self.cloud.cleanUp()
            finally:
                self.cloud.setUp()
            seconds.append(round(time.monotonic() - started, 3))
        if refusals:
            raise bug

    return run_rounds


class SegmentTest(test.BaseTestCase):
    # Segments, provider networks and bindings are all admin-only.
    credentials = ['admin']
    _given_client: Any = None

    def with_client(self, client: Any) -> 'SegmentTest':
        """Return this test, bound to the caller's client, with no login."""
        return _with_client(self.__class__, client)(  # type: ignore[arg-type]
            self._testMethodName)

    @classmethod
    def skip_checks(cls) -> None:
        super().skip_checks()
        if not CONF.service_available.neutron:
            raise cls.skipException('[service_available] neutron is off')
        if not {'all', 'segment'} & set(
                CONF.network_feature_enabled.api_extensions):
            raise cls.skipException(
                '[network-feature-enabled] api_extensions lacks segment')

    @classmethod
    def setup_credentials(cls) -> None:
        # A default network would keep the DHCP agent busy during the race.
        cls.set_network_resources()
        super().setup_credentials()

    def setUp(self) -> None:
        super().setUp()
        if not (scenario := catalog.SCENARIOS.get(self._testMethodName)):
            raise report.Inconclusive(
                f'{self._testMethodName} has no rule; add it to the table in '
                f'{catalog.__file__}')
        if reason := scenario.skip_reason(CONF):
            self.skipTest(reason)

        self.report: dict[str, Any] = {}
        self.addDetail(report.DETAIL, content.Content(
            content_type.JSON, lambda: [json.dumps(self.report).encode()]))
        self.addOnException(self._note_failure)
        if scenario.is_about and not scenario.is_about.is_met(CONF):
            self.skip_as_not_applicable(scenario.is_about.skip_reason)

        if CONF.segdel.segment_network_type == 'flat':
            # A physnet has room for one flat segment.
            self.useFixture(lockutils.LockFixture('segdel-flat'))
        api = (self._given_client or
               self.os_admin.segdel_network.NetworkClient())
        self.cloud: cloud.Cloud = self.useFixture(
            nova_cloud.Cloud(api, self.os_admin) if CONF.segdel.nova
            else cloud.Cloud(api))
        self.agents = self.cloud.api.list_agents()['agents']
        self.dhcp_hosts = hosts.dhcp_hosts(self.agents, CONF.segdel)

    def _note_failure(self, exc_info: Any) -> None:
        error = exc_info[1]
        failure = report.classify(error)
        message = str(error) if isinstance(error, Exception) else 'interrupted'
        if request_id := calls.request_id_of(error):
            message += f' [{request_id}]'
        before = self.report.get('failure', outcomes.HOLDS)
        if outcomes.rank(failure) < outcomes.rank(before):
            self.report.update(failure=failure, message=message)
        elif failure == report.ERROR and before in outcomes.FINDINGS:
            self.report.setdefault('later_error', message)

    def skip_as_not_applicable(self, reason: str) -> None:
        self.report[outcomes.NOT_APPLICABLE] = True
        self.skipTest(reason)

    def wait_for_dhcp(self, *subnets: cloud.Resource) -> list[cloud.Resource]:
        """Return the DHCP ports, once they are ACTIVE on the segment."""
        if CONF.segdel.backend == 'ovn':
            return []
        ports = waiters.wait_for_dhcp_ports(
            self.cloud, list(subnets), CONF.segdel.dhcp_agents_per_network)
        vif_type = CONF.segdel.dhcp_vif_type
        for port in ports:
            if port['binding:host_id'] not in self.dhcp_hosts:
                raise report.Inconclusive(
                    'A DHCP port is on a host that does not map [segdel] '
                    f'segment_physnet: {cloud.describe_ports([port])}')
            if vif_type and port['binding:vif_type'] != vif_type:
                raise report.Inconclusive(
                    f'[segdel] dhcp_vif_type is {vif_type}, but the DHCP '
                    f'port is: {cloud.describe_ports([port])}')
        return ports

    def wait_for_the_end_of_dhcp_set_up(self) -> None:
        """Wait until the agents have served a later network, and left it.

        From 28 on, stock forgets a routed subnet's dnsmasq if the subnet is
        deleted during its set-up, and REST does not show when that is over.
        """
        later, _ = self.cloud.create_segmented_network()
        subnet = self.cloud.create_subnet(later)
        self.wait_for_dhcp(subnet)
        self.cloud.api.update_network(later['id'], admin_state_up=False)
        waiters.wait_for(
            f'the DHCP agents to leave network {later["id"]}',
            lambda: waiters.dhcp_ports(self.cloud, [subnet]),
            lambda ports: not ports, cloud.describe_ports)

    def overlapping_rounds(
            self, delete_can_lose: bool = True) -> Iterator[sweep.Sweep]:
        """Yield for each round, until both sides have won an overlap."""
        race = sweep.Sweep(delete_can_lose)
        deadline = None
        while (race.rounds < CONF.segdel.overlap_rounds or
               not all(race.wins.values())):
            if race.rounds >= CONF.segdel.overlap_rounds:
                now = time.monotonic()
                deadline = deadline or now + CONF.segdel.overlap_timeout
                if now >= deadline:
                    raise report.Inconclusive(
                        'The overlap was not tested: with both requests in '
                        f'flight, the wins in {race.rounds} rounds were '
                        f'{race.wins}. Raise [segdel] overlap_timeout, or '
                        'give Neutron more API workers.')
            yield race
            self.report.update(rounds=race.rounds, wins=race.wins)
        LOG.info('Wins in %d rounds: %s', race.rounds, race.wins)

    def explain(self, segment: cloud.Resource, *requests: calls.Call) -> str:
        try:
            ports = cloud.describe_ports(
                self.cloud.list_ports(segment['network_id']))
        except Exception as error:
            # The finding stands without them.
            ports = f'unknown ({error})'
        return (f'\n{calls.timeline(*requests)}\nPorts left on the network: '
                f'{ports}')

    def _require_conclusive(self, call: calls.Call,
                            *others: calls.Call) -> None:
        if not call.is_conclusive:
            raise report.Inconclusive(
                'Policy, a proxy or the network kept Neutron from answering, '
                f'so the rule was not tested.\n'
                f'{calls.timeline(call, *others)}')

    def assert_one_won(self, segment: cloud.Resource, rival: calls.Call,
                       delete: calls.Call, *allowed: tuple[int, int]) -> None:
        """Assert that the two requests' statuses are one of those pairs."""
        if not any(call.is_conclusive and call.status >= 500
                   for call in (rival, delete)):
            self._require_conclusive(rival, delete)
            self._require_conclusive(delete, rival)
        if (rival.status, delete.status) not in allowed:
            self.fail('Neither request won cleanly.'
                      f'{self.explain(segment, rival, delete)}')

    def _is_the_bug(self, segment: cloud.Resource, delete: calls.Call) -> bool:
        """Tell whether the 409 is for bound ports, all of them DHCP's."""
        if not (delete.is_segment_in_use and 'still bound' in delete.message):
            return False
        try:
            ports = self.cloud.list_ports(segment['network_id'])
        except Exception:
            return True  # A scenario that gets here has bound no other port.
        # A direct port is on the network's other segment.
        return not any(
            port['id'] in delete.message or (
                cloud.is_bound(port) and port['binding:vnic_type'] != 'direct')
            for port in ports if not port['device_owner'].startswith(
                'network:'))

    def assert_deleted(self, segment: cloud.Resource,
                       dhcp_ports: list[cloud.Resource],
                       *deletes: calls.Call) -> None:
        """Assert that every delete got 204, and the segment left nothing."""
        for delete in deletes:
            if delete.status == 204:
                continue
            self._require_conclusive(
                delete, *(other for other in deletes if other is not delete))
            details = self.explain(segment, *deletes)
            if self._is_the_bug(segment, delete):
                raise report.SegmentStillBound(
                    f'A DHCP port blocked the segment delete.{details}')
            self.fail(f'A delete did not get 204.{details}')
        self.report.setdefault('deleted_segments', []).append(segment['id'])

        network_id = segment['network_id']
        left = [*self.cloud.list_ports(network_id),
                *self.cloud.list_segments(network_id=network_id)]
        if survivors := _ids(left) & _ids([segment, *dhcp_ports]):
            self.fail(f'Still there: {", ".join(survivors)}'
                      f'{self.explain(segment, *deletes)}')

        self.assert_id_is_free(segment, *deletes)

    def assert_id_is_free(self, segment: cloud.Resource,
                          *requests: calls.Call) -> None:
        """Assert that a new segment can take that segmentation id."""
        copy = self.cloud.copy_segment(segment)
        self._require_conclusive(copy)
        # Another worker may have been given the id that was just freed.
        if copy.status != 201 and not any(
                other['segmentation_id'] == segment['segmentation_id']
                for other in self.cloud.list_segments(
                    physical_network=segment['physical_network'])):
            self.fail(f'VLAN {segment["segmentation_id"]} was not freed.'
                      f'{self.explain(segment, *requests, copy)}')

    def assert_refused(self, segment: cloud.Resource, delete: calls.Call,
                       *kept_ports: cloud.Resource) -> None:
        """Assert 409 SegmentInUse, with the segment and ports unchanged."""
        self._require_conclusive(delete)
        if not delete.is_segment_in_use:
            self.fail('The delete did not get 409 SegmentInUse.'
                      f'{self.explain(segment, delete)}')
        self.assertIn(segment['id'], _ids(
            self.cloud.list_segments(network_id=segment['network_id'])))
        self.assert_unchanged(segment, kept_ports, delete)

    def assert_unchanged(self, segment: cloud.Resource,
                         ports: Iterable[cloud.Resource],
                         *requests: calls.Call) -> None:
        now = {port['id']: port
               for port in self.cloud.list_ports(segment['network_id'])}
        for port in ports:
            # Not status or vif_details, which Neutron fills in by itself.
            for key in ('fixed_ips', 'binding:vif_type', 'binding:host_id'):
                if now.get(port['id'], {}).get(key) != port[key]:
                    what = (f'changed its {key}' if port['id'] in now
                            else 'was deleted')
                    self.fail(f'Port {port["id"]} {what}.'
                              f'{self.explain(segment, *requests)}')


@functools.cache
def _with_client(tests: Any, client: Any) -> Any:
    # Tempest decides for each class whether to ask for credentials.
    return type(tests.__name__, (tests,), {
        '__module__': tests.__module__, 'credentials': [],
        '_given_client': client})


def _ids(resources: list[cloud.Resource]) -> set[str]:
    return {resource['id'] for resource in resources}
