"""Stop the dnsmasq that stock Neutron may leave for a routed subnet.

From 28 on, an agent forgets a segment's dnsmasq if the subnet is deleted
during its set-up, and REST does not show when that is over.
"""

import functools
import operator

from tempest.lib.common.utils import test_utils

from neutron_segdel_tempest.common import cloud as clouds
from neutron_segdel_tempest.common import waiters


def stop(cloud: clouds.Cloud, segment: clouds.Resource) -> None:
    """Have the agent serve that VLAN once more, and stop in an orderly way."""
    network_id = segment['network_id']
    # The segment itself, or the copy that has shown its id to be free.
    for heir in cloud.list_segments(network_id=network_id):
        if (heir['physical_network'], heir['segmentation_id']) != (
                segment['physical_network'], segment['segmentation_id']):
            continue
        subnets = [subnet for subnet in cloud.list_subnets({'id': network_id})
                   if subnet['segment_id'] == heir['id']]
        if not subnets:
            # Stock would not give such a port the new subnet.
            for port in cloud.list_ports(network_id):
                test_utils.call_and_ignore_notfound_exc(cloud.api.delete_port,
                                                        port['id'])
            subnets = [cloud.create_routed_subnet(heir)]
        waiters.wait_for(
            f'a DHCP port on network {network_id}',
            functools.partial(waiters.dhcp_ports, cloud, subnets), bool)
        cloud.api.update_network(network_id, admin_state_up=False)
        waiters.wait_for(
            f'the DHCP agents to leave network {network_id}',
            functools.partial(waiters.dhcp_ports, cloud, subnets),
            operator.not_, clouds.describe_ports)
