"""The plugin's options: what the cloud has, and how hard to try."""

from oslo_config import cfg

GROUP = cfg.OptGroup('segdel', title='Segment delete scenarios')

OPTIONS = [
    cfg.StrOpt('backend', default='agents', choices=[
        ('agents', 'L2 agents bind the ports, and DHCP agents serve them.'),
        ('ovn', 'ML2/OVN does both, even if DHCP agents run beside it.')],
        help='What binds ports to segment_physnet, and what serves DHCP.'),
    cfg.StrOpt('segment_physnet', default='physnet0',
               help='Physical network of the segment that is deleted. The '
                    'hosts of the DHCP agents must map it.'),
    cfg.StrOpt('network_physnet', default='physnet1',
               help="Physical network of the network's first segment. No "
                    'host with a DHCP agent may map it, which forces the '
                    'DHCP port onto the other segment. If empty, the segment '
                    "that is deleted is the network's only one."),
    cfg.StrOpt('segment_network_type', default='vlan',
               choices=['vlan', 'flat'],
               help='Network type of the segment that is deleted. With flat, '
                    'the scenarios run one at a time.'),
    cfg.IntOpt('rounds', default=2, min=1,
               help='How often each subnet-then-segment scenario repeats its '
                    'race. Every round must pass.'),
    cfg.BoolOpt('strict', default=False,
                help='Also check the strict rules, which only a Neutron with '
                     "this project's patch keeps. On others these scenarios "
                     'provoke HTTP 500.'),
    cfg.ListOpt('rules', default=[],
                help='If not empty, check only the rules that are named.'),
    cfg.IntOpt('overlap_rounds', default=10, min=1,
               help='The least number of rounds in an overlap scenario.'),
    cfg.IntOpt('overlap_timeout', default=180, min=0,
               help='Seconds for which an overlap scenario goes on after '
                    'those rounds, until each side has won one.'),
    cfg.BoolOpt('routed_ipv4', default=True,
                help='Whether routed subnets may be IPv4. Neutron makes a '
                     'Nova aggregate for each. If false, they are IPv6.'),
    cfg.BoolOpt('routed_dhcp', default=True,
                help='Whether routed subnets may have DHCP.'),
    cfg.IntOpt('dhcp_agents_per_network', default=1, min=1,
               help='How many DHCP ports a network gets on segment_physnet.'),
    cfg.StrOpt('dhcp_vif_type',
               help='The binding:vif_type that DHCP ports must have, such as '
                    'ovs or bridge. If unset, any will do.'),
    cfg.ListOpt('single_host_physnets', default=[],
                help='Two VLAN physical networks, each mapped by one DHCP '
                     'host and not by the same one, for the routed scenario '
                     'on two hosts.'),
    cfg.BoolOpt('sriov', default=False,
                help='Whether an SR-IOV agent maps network_physnet.'),
    cfg.BoolOpt('nova', default=False,
                help='Whether the cloud has Nova and Placement, and Neutron '
                     'logs in to both. Nova needs [scheduler] '
                     'query_placement_for_routed_network_aggregates. Servers '
                     'are made from [compute] image_ref and flavor_ref.'),
    cfg.BoolOpt('heat', default=False,
                help='Whether the cloud has Heat.'),
    cfg.IntOpt('heat_vlan_id', default=4000, min=1, max=4094,
               help='A free VLAN id on segment_physnet, outside the range '
                    'that Neutron hands out. Heat insists on being given '
                    'one.'),
]
