"""Waits for a named condition, each with a deadline."""

from collections.abc import Callable
from collections.abc import Sequence
import time
from typing import Any
from typing import TypeVar

from tempest import config
from tempest.lib import exceptions
from tempest.lib.common.utils import test_utils

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import report

CONF = config.CONF
INTERVAL = 0.5

State = TypeVar('State')


def wait_for(wanted: str, look: Callable[[], State],
             is_ready: Callable[[State], bool],
             describe: Callable[[State], str] = str) -> State:
    deadline = time.monotonic() + CONF.network.build_timeout
    while not is_ready(state := look()):
        if time.monotonic() > deadline:
            raise exceptions.TimeoutException(
                f'({test_utils.find_test_caller()}) Waited '
                f'{CONF.network.build_timeout} s for {wanted}. Last seen: '
                f'{describe(state)}')
        time.sleep(INTERVAL)
    return state


def dhcp_ports(cloud: clouds.Cloud,
               subnets: Sequence[clouds.Resource]) -> list[clouds.Resource]:
    """Return the DHCP ports that have an address on all of ``subnets``."""
    subnet_ids = {subnet['id'] for subnet in subnets}
    return [port for port in cloud.list_ports(subnets[0]['network_id'])
            if port['device_owner'] == clouds.DHCP and
            subnet_ids <= {ip['subnet_id'] for ip in port['fixed_ips']}]


def wait_for_dhcp_ports(cloud: clouds.Cloud, subnets: list[dict[str, Any]],
                        count: int) -> list[clouds.Resource]:
    """Wait for ``count`` ACTIVE DHCP ports that serve all of ``subnets``."""
    subnet_ids = {subnet['id'] for subnet in subnets}

    def are_active(ports: list[clouds.Resource]) -> bool:
        if any(port['binding:vif_type'] == 'binding_failed' for port in ports):
            raise report.Inconclusive(
                'A DHCP port failed to bind; check [segdel] segment_physnet '
                f'and its L2 agent: {clouds.describe_ports(ports)}')
        return len(ports) >= count and all(
            port['status'] == 'ACTIVE' for port in ports)

    return wait_for(
        f'{count} ACTIVE DHCP port(s) on subnet(s) {", ".join(subnet_ids)}',
        lambda: dhcp_ports(cloud, subnets), are_active, clouds.describe_ports)
