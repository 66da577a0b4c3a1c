"""Look for every kind of finding, in one pass over the ports."""

import collections
import dataclasses
import time
from typing import Any

from neutron_segdel.audit import bindings
from neutron_segdel.audit import dhcp
from neutron_segdel.audit import dhcp_remedies
from neutron_segdel.audit import findings
from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot
from neutron_segdel.audit import vlans
from neutron_segdel.console import progress

# Seconds: for an agent to serve what has just changed, and to replace a port.
SET_UP_TIME = 60
REMAKE_TIME = 10
INTERVAL = 2


@dataclasses.dataclass(frozen=True)
class Outcome:
    found: list[findings.Finding]
    # How many ports' segments could not be judged, for each reason.
    not_judged: dict[str, int]
    stuck: list[tuple[set[str], snapshot.Resource]]


def find(cloud: snapshot.Snapshot, hosts: cloud_hosts.Hosts) -> Outcome:
    dangling, coverage = (bindings.Bindings(cloud, hosts),
                          dhcp.Coverage(cloud, hosts))
    found: list[findings.Finding] = []
    bound: collections.Counter[str] = collections.Counter()
    for port in cloud.read('ports'):
        if port['network_id'] in cloud.networks:
            bound[port['network_id']] += snapshot.is_bound(port)
            found += dangling.look_at(port)
            found += coverage.look_at(port)
    found += vlans.shared(cloud, bound)
    # The repair audits again, so it comes after the other remedies.
    found += sorted(coverage.unserved(),
                    key=lambda each: each.remedy in dhcp_remedies.REPAIRABLE)
    return Outcome(found, dict(dangling.not_judged.most_common()),
                   coverage.stuck)


def confirm(api: Any, hosts: cloud_hosts.Hosts,
            found: list[findings.Finding]) -> list[findings.Finding]:
    """Keep what is still so. The cloud changes while it is read."""
    started, has_waited = time.monotonic(), False
    while found:
        cloud = snapshot.Snapshot(api, {each.network_id for each in found})
        # By id alone, as a subnet's cause may change while it stays unserved.
        suspects = {each.id for each in found}
        found = [each for each in find(cloud, hosts).found
                 if each.id in suspects]
        # Waiting frees no address.
        ages = [cloud.age(resource) for each in found
                if each.remedy in dhcp_remedies.PASSING
                for resource in (cloud.subnets[each.id],
                                 cloud.networks[each.network_id])]
        waited = time.monotonic() - started
        if not ages or waited > SET_UP_TIME or (
                waited > REMAKE_TIME and min(ages) > SET_UP_TIME):
            break
        if not has_waited:
            progress.on_terminal(f'waiting up to {SET_UP_TIME} s for agents '
                                 f'to serve {len(ages) // 2} subnet(s)')
        has_waited = True
        time.sleep(INTERVAL)
    return found
