"""One segment, and all that the API shows of what uses it."""

import collections
from collections.abc import Iterator
import ipaddress

from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot
from neutron_segdel.console import errors

Resource = snapshot.Resource
AUTO_DELETED = (snapshot.DHCP, 'network:distributed',
                'network:floatingip_agent_gateway')
ROUTER_INTERFACES = (
    'network:router_interface', 'network:router_interface_distributed',
    'network:ha_router_replicated_interface',
    'network:router_centralized_snat')


class Rack:
    def __init__(self, cloud: snapshot.Snapshot, hosts: cloud_hosts.Hosts,
                 segment_id: str) -> None:
        """Read what uses the segment. ``cloud`` has only its network."""
        self.cloud, self.hosts = cloud, hosts
        if not (segment := cloud.by_id.get(segment_id)):
            raise errors.SegdelError(f'segment {segment_id} has been deleted')
        self.network = cloud.networks[segment['network_id']]
        self.segment = {**self.network, **segment}
        self.others = [each for each in cloud.static_segments(self.network)
                       if each['id'] != segment_id]
        self.subnets = {key: each for key, each in cloud.subnets.items()
                        if each['segment_id'] == segment_id}
        self.ports = list(cloud.read('ports', snapshot.PORT_USES))
        self.routers = {each['id']: each
                        for each in cloud.read_if_any('routers')}
        floating_ips = cloud.read_if_any('floatingips')
        self.floating_ips = {each['id']: each for each in floating_ips}
        self.floating_ips_of = collections.defaultdict(list)
        for each in floating_ips:
            self.floating_ips_of[each['port_id']].append(each)
        # By prefix, so that a port is not compared with each of them.
        self._references = collections.defaultdict(list)
        for address, port_id, what in self._find_references():
            prefix = ipaddress.ip_network(address, strict=False)
            # A pair of 0.0.0.0/0 only turns off the check for spoofing.
            if prefix.prefixlen:
                self._references[prefix].append((port_id, what))

    def _find_references(self) -> Iterator[tuple[str, str, str]]:
        """Yield an address, the port that names it if any, and as what."""
        for port in self.ports:
            for pair in port['allowed_address_pairs']:
                yield (pair['ip_address'], port['id'],
                       f'an allowed address pair of port {port["id"]}')
        for key, subnet in self.cloud.subnets.items():
            for address in (subnet['gateway_ip'], *subnet['dns_nameservers'],
                            *(route['nexthop']
                              for route in subnet['host_routes'])):
                if address:
                    yield address, '', ('the gateway, a name server or a '
                                        f'next hop of subnet {key}')
        routers = self.routers.keys() & {
            port['device_id'] for port in self.ports
            if port['device_owner'] in ROUTER_INTERFACES}
        for key in routers:
            for route in self.routers[key]['routes']:
                yield route['nexthop'], '', f'a next hop of router {key}'
        for key, each in self.floating_ips.items():
            if each['router_id'] in routers:
                for rule in each['port_forwardings']:
                    yield (rule['internal_ip_address'], '',
                           f'a port forwarding of floating IP {key}')

    def addresses(self, port: Resource) -> list[str]:
        """Return the port's addresses that are on this segment."""
        return [ip['ip_address'] for ip in port['fixed_ips']
                if ip['subnet_id'] in self.subnets]

    def references(self, port: Resource) -> list[str]:
        """Describe what else refers to the port's addresses here."""
        found = []
        for address in map(ipaddress.ip_network, self.addresses(port)):
            for length in range(1, address.prefixlen + 1):
                found += [
                    f'{address[0]} is {what}' for port_id, what in
                    self._references.get(address.supernet(new_prefix=length),
                                         ()) if port_id != port['id']]
        return found

    def overlaps(self, address: str) -> bool:
        """Tell whether an address or prefix overlaps the segment's subnets."""
        prefix = ipaddress.ip_network(address, strict=False)
        return bool(prefix.prefixlen) and any(
            prefix.overlaps(ipaddress.ip_network(subnet['cidr']))
            for subnet in self.subnets.values())

    def has(self, port: Resource) -> bool:
        """Tell whether the port depends on an address of this segment.

        Stock gives a new SLAAC subnet's addresses to other segments' ports.
        """
        subnets = self.cloud.subnets_of(port)
        here = [each for each in subnets if each['id'] in self.subnets]
        if not here or port['device_owner'] in ROUTER_INTERFACES:
            return bool(here)
        chosen = [each for each in subnets
                  if not snapshot.has_automatic_addresses(each)]
        if chosen:
            return any(each in here for each in chosen)
        return here == subnets or self.may_reach(port['binding:host_id'])

    def may_reach(self, host: str) -> bool:
        """Tell whether a host reaches it, or has no agent that would tell."""
        return not self.hosts.is_known(host) or self.hosts.reaches(
            host, self.segment)
