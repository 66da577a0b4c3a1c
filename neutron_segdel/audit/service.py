"""Work out, from the API, which agents give DHCP to which subnets."""

import collections
import dataclasses
import functools

from neutron_segdel.audit import hosts as cloud_hosts
from neutron_segdel.audit import snapshot

Resource = snapshot.Resource


def segmentation_id(port: Resource) -> str:
    """Return the segmentation id that ends a DHCP port's device_id, or ''."""
    return str(port['device_id']).partition(f'{port["network_id"]}-')[2]


def is_up(port: Resource) -> bool:
    return bool(port['admin_state_up'] and port['status'] == 'ACTIVE' and
                snapshot.is_bound(port))


@dataclasses.dataclass(eq=False, repr=False)
class Service:
    """The subnets that share a DHCP port, and the agents that reach them."""

    cloud: snapshot.Snapshot
    hosts: cloud_hosts.Hosts
    network_id: str
    # One segment if they are routed, and else all of the network's.
    segments: list[Resource]
    subnets: list[Resource]
    # The DHCP ports that agents have for them, whether or not those work.
    ports: list[Resource] = dataclasses.field(default_factory=list)
    # All of its network's, this one included, by the DHCP hosts they reach.
    siblings: dict[str, list['Service']] = dataclasses.field(
        default_factory=dict)

    @functools.cached_property
    def troubles(self) -> dict[str, str]:
        """Map each DHCP host that reaches it to why it cannot serve, or ''."""
        return {host: self.hosts.dhcp_trouble(host, self.segments)
                for host in sorted(set().union(*map(self.hosts.dhcp_hosts,
                                                    self.segments)))}

    @functools.cached_property
    def able(self) -> list[str]:
        return [host for host, why in self.troubles.items() if not why]

    @functools.cached_property
    def hosting(self) -> list[str]:
        """Return the working hosts whose agent hosts the network."""
        agents = self.cloud.hosting_agents(self.network_id)
        return [host for host in self.able if agents is None or
                self.hosts.dhcp_agents[host]['id'] in agents]

    @functools.cached_property
    def tended(self) -> list[Resource]:
        """Return the ports whose agent works, and is notified of changes."""
        # An agent that loses a network has its port reserved, unless that is
        # named after a segment. So only those cost a request.
        return [port for port in self.ports if self.hosts.dhcp_host_of(port) in
                (self.hosting if segmentation_id(port) else self.able)]

    @functools.cached_property
    def stuck(self) -> list[Resource]:
        """Return the ports that their agent cannot repair by itself."""
        return [port for port in self.tended if port['admin_state_up'] and (
            not snapshot.is_bound(port) or self.is_incomplete(port))]

    def is_incomplete(self, port: Resource) -> bool:
        """Tell whether a segment's DHCP port lacks one of its subnets."""
        return port['id'] in self._incomplete

    @functools.cached_property
    def _incomplete(self) -> set[str]:
        return {port['id'] for port in self.ports if segmentation_id(port) and
                any(self.lacks(port, each) for each in self.subnets)}

    def lacks(self, port: Resource, subnet: Resource) -> bool:
        return (port['id'], subnet['id']) not in self._addresses

    @functools.cached_property
    def _addresses(self) -> set[tuple[str, str]]:
        return {(port['id'], ip['subnet_id'])
                for port in self.ports for ip in port['fixed_ips']}

    def has_a_twin(self, port: Resource) -> bool:
        """Tell whether the port's host has a second DHCP port here."""
        return self._ports_on[port['binding:host_id']] > 1

    @functools.cached_property
    def _ports_on(self) -> collections.Counter[str]:
        return collections.Counter(port['binding:host_id']
                                   for port in self.ports if is_up(port))

    @functools.cached_property
    def served_by(self) -> dict[str, set[str]]:
        """Map each subnet that is served to the hosts that serve it."""
        found = collections.defaultdict(set)
        for port in self.tended:
            host = port['binding:host_id']
            if is_up(port) and host in self.able and not (
                    self.is_incomplete(port) or self.has_a_twin(port)):
                for ip in port['fixed_ips']:
                    found[ip['subnet_id']].add(host)
        return dict(found)

    @functools.cached_property
    def unserved(self) -> list[Resource]:
        is_owed = any(map(self.hosts.may_need_dhcp_agent, self.segments))
        return [each for each in self.subnets
                if is_owed and each['id'] not in self.served_by]

    def may_be_served(self, subnet: Resource) -> bool:
        """Tell whether some dnsmasq could have an interface on the subnet."""
        return any(port['admin_state_up'] and snapshot.is_bound(port) and
                   not self.lacks(port, subnet) for port in self.ports)

    def may_get_options(self, subnet: Resource) -> bool:
        """Tell whether a leftover dnsmasq may still serve a SLAAC subnet."""
        return (snapshot.has_automatic_addresses(subnet) and
                self.may_be_served(subnet))

    @functools.cached_property
    def full(self) -> list[Resource]:
        """Return the subnets that have no free address for a DHCP port."""
        taken = self.cloud.taken_addresses(self.network_id)
        # An agent gets the addresses of a stuck port again.
        freed = snapshot.count_pool_addresses(self.cloud.subnets, self.stuck)
        return [each for each in self.subnets
                if taken[each['id']] - freed[each['id']] >=
                snapshot.pool_size(each) and
                not snapshot.has_automatic_addresses(each)]

    @functools.cached_property
    def shared_hosts(self) -> list[str]:
        """Return the hosts that reach two segments, and can serve one."""
        return [host for host in self.able if any(
            other is not self and host in other.able and (
                not self.hosts.serves_many_segments(host) or
                # Even with the patch, these would have the same names.
                other.segments[0]['segmentation_id'] ==
                self.segments[0]['segmentation_id'])
            for other in self.siblings[host])]


def of(cloud: snapshot.Snapshot, hosts: cloud_hosts.Hosts) -> list[Service]:
    sharing = collections.defaultdict(list)
    for subnet in cloud.subnets.values():
        if subnet['enable_dhcp'] and cloud.networks[subnet['network_id']][
                'admin_state_up']:
            sharing[subnet['network_id'], subnet['segment_id']].append(subnet)
    siblings: dict[str, dict[str, list[Service]]] = {
        key: collections.defaultdict(list) for key, _ in sharing}
    services = {
        (key, home): Service(
            cloud, hosts, key,
            [cloud.by_id[home]] if home else cloud.segments[key], subnets,
            siblings=siblings[key])
        for (key, home), subnets in sharing.items()
        if home in cloud.by_id or not home}
    for each in services.values():
        for host in each.troubles:
            each.siblings[host].append(each)
    for key, by_host in siblings.items():
        for port in filter(snapshot.is_dhcp_port, cloud.ports[key]):
            homes = {each['segment_id'] for each in cloud.subnets_of(port)}
            owners = [services[key, home] for home in homes
                      if (key, home) in services]
            if len(homes) != 1:
                # It has lost its subnets, or has others' SLAAC addresses.
                owners = [each for each in by_host[hosts.dhcp_host_of(port)]
                          if _is_named_after(port, each) and
                          (each in owners or not homes)]
            for owner in owners:
                owner.ports.append(port)
    return list(services.values())


def _is_named_after(port: Resource, service: Service) -> bool:
    """Tell whether the port's device_id could be that segment's."""
    if not (number := segmentation_id(port)):
        return bool(port['fixed_ips']) or not service.subnets[0]['segment_id']
    return number == str(service.segments[0]['segmentation_id'])
