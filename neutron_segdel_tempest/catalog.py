"""The rule that each scenario checks, and when it is expected to run.

The scenarios skip by this table, and a run is judged by it.
"""

from collections.abc import Callable
from collections.abc import Sequence
import dataclasses
from typing import Any

AUTO_DELETE = 'auto-delete'
INVENTORY = 'inventory'
UPSTREAM_RULES = (AUTO_DELETE, 'user ports block', 'subnets block')
STRICT_RULES = ('harmless refusal', 'named blockers', 'bind race',
                'subnet race', 'SLAAC teardown', 'VLAN race', 'routed DHCP',
                INVENTORY)
RULES = UPSTREAM_RULES + STRICT_RULES


@dataclasses.dataclass(frozen=True)
class Need:
    is_met: Callable[[Any], object]
    skip_reason: str


STRICT = Need(lambda conf: conf.segdel.strict,
              '[segdel] strict is off: no upstream release keeps all of the '
              'strict rules')
IPV6 = Need(lambda conf: conf.network_feature_enabled.ipv6,
            '[network-feature-enabled] ipv6 is off')
ROUTED = Need(lambda conf: conf.segdel.routed_ipv4 or IPV6.is_met(conf),
              f'[segdel] routed_ipv4 is off, and {IPV6.skip_reason}')
_ROUTED_DHCP = Need(lambda conf: conf.segdel.routed_dhcp,
                    '[segdel] routed_dhcp is off')
_VLAN = Need(lambda conf: conf.segdel.segment_network_type == 'vlan',
             '[segdel] segment_network_type is not vlan')
TWO_PHYSNETS = Need(lambda conf: conf.segdel.network_physnet,
                    '[segdel] network_physnet is empty')
HEAT = Need(lambda conf: conf.segdel.heat, '[segdel] heat is off')
SRIOV = Need(lambda conf: conf.segdel.sriov, '[segdel] sriov is off')
TWO_HOSTS = Need(lambda conf: conf.segdel.single_host_physnets,
                 '[segdel] single_host_physnets is empty')
_DHCP_AGENT = Need(
    lambda conf: getattr(conf.segdel, 'backend', '') != 'ovn',
    'OVN serves DHCP itself, with no port that is bound to the segment')
_PLACEMENT = Need(lambda conf: getattr(conf.segdel, 'nova', False),
                  'there is no Placement: [segdel] nova is off')
_ROUTED_IPV4 = Need(lambda conf: conf.segdel.routed_ipv4,
                    '[segdel] routed_ipv4 is off')


@dataclasses.dataclass(frozen=True)
class Scenario:
    rule: str
    needs: Sequence[Need] = ()
    # Where this is not met the scenario has no meaning, and reads "n/a".
    is_about: Need | None = None

    def skip_reason(self, conf: Any) -> str | None:
        if self.rule not in (getattr(conf.segdel, 'rules', ()) or RULES):
            return f'[segdel] rules lacks {self.rule}'
        strict = [STRICT] if self.rule in STRICT_RULES else []
        return next((need.skip_reason for need in (*strict, *self.needs)
                     if not need.is_met(conf)), None)


# By the name of the test method.
SCENARIOS = {
    'test_subnet_then_segment': Scenario(AUTO_DELETE, [], _DHCP_AGENT),
    'test_routed_subnet_then_segment':
        Scenario(AUTO_DELETE, [ROUTED, _ROUTED_DHCP], _DHCP_AGENT),
    'test_ipv6_subnet_then_segment':
        Scenario(AUTO_DELETE, [IPV6], _DHCP_AGENT),
    'test_dual_stack_subnets_then_segment':
        Scenario(AUTO_DELETE, [IPV6], _DHCP_AGENT),
    'test_leftover_dhcp_port': Scenario(AUTO_DELETE),
    'test_stack_delete':
        Scenario(AUTO_DELETE, [HEAT, TWO_PHYSNETS], _DHCP_AGENT),
    'test_direct_port_outlives_other_segment':
        Scenario(AUTO_DELETE, [SRIOV, TWO_PHYSNETS], _DHCP_AGENT),
    'test_other_segment_keeps_its_dhcp_port':
        Scenario(AUTO_DELETE, [TWO_HOSTS, ROUTED, _ROUTED_DHCP], _DHCP_AGENT),
    'test_user_port_blocks': Scenario('user ports block'),
    'test_direct_port_blocks':
        Scenario('user ports block', [SRIOV, TWO_PHYSNETS]),
    'test_subnet_blocks': Scenario('subnets block', [ROUTED]),
    'test_refusal_keeps_dhcp_port':
        Scenario('harmless refusal', [ROUTED, _ROUTED_DHCP]),
    'test_refusal_names_blockers': Scenario('named blockers'),
    'test_bind_race': Scenario('bind race'),
    'test_subnet_race': Scenario('subnet race', [ROUTED]),
    'test_subnet_update_race': Scenario('subnet race', [ROUTED]),
    'test_vlan_race': Scenario('VLAN race', [_VLAN]),
    'test_slaac_subnet_then_segment':
        Scenario('SLAAC teardown', [IPV6, _ROUTED_DHCP]),
    'test_routed_subnet_is_replaced':
        Scenario('routed DHCP', [ROUTED, _ROUTED_DHCP, _VLAN], _DHCP_AGENT),
    'test_routed_dhcp_port_is_remade':
        Scenario('routed DHCP', [ROUTED, _ROUTED_DHCP, _VLAN], _DHCP_AGENT),
    'test_inventory_counts_each_address_once':
        Scenario(INVENTORY, [_ROUTED_IPV4], _PLACEMENT),
    'test_inventory_follows_the_last_subnet':
        Scenario(INVENTORY, [_ROUTED_IPV4], _PLACEMENT),
    'test_server_goes_to_the_segment_that_is_left':
        Scenario(INVENTORY, [_ROUTED_IPV4, _ROUTED_DHCP, _VLAN], _PLACEMENT),
}
