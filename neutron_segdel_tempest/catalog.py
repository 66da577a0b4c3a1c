"""The rule that each scenario checks, and when it is expected to run.

The scenarios skip by this table, and a run is judged by it.
"""

from collections.abc import Callable
from collections.abc import Sequence
import dataclasses
from typing import Any

AUTO_DELETE = 'auto-delete'
INVENTORY = 'inventory'


@dataclasses.dataclass(frozen=True)
class Need:
    is_met: Callable[[Any], object]
    skip_reason: str


STRICT = Need(lambda conf: conf.segdel.strict,
              '[segdel] strict is off, and only patched Neutron keeps this '
              'rule')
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
    lambda conf: conf.segdel.backend != 'ovn',
    'OVN serves DHCP itself, with no port that is bound to the segment')
_PLACEMENT = Need(lambda conf: conf.segdel.nova,
                  'there is no Placement: [segdel] nova is off')
_ROUTED_IPV4 = Need(lambda conf: conf.segdel.routed_ipv4,
                    '[segdel] routed_ipv4 is off')


@dataclasses.dataclass(frozen=True)
class Scenario:
    needs: Sequence[Need] = ()
    # Where this is not met the scenario has no meaning, and reads "n/a".
    is_about: Need | None = None
    # How many it makes, in each of its rounds if it has [segdel] rounds.
    networks: int = 1
    has_rounds: bool = False
    rule: str = ''

    def skip_reason(self, conf: Any) -> str | None:
        if self.rule not in (conf.segdel.rules or RULES):
            return f'[segdel] rules lacks {self.rule}'
        strict = [STRICT] if self.rule in STRICT_RULES else []
        return next((need.skip_reason for need in (*strict, *self.needs)
                     if not need.is_met(conf)), None)


def _race(*needs: Need, networks: int = 1) -> Scenario:
    """Describe a scenario that deletes a subnet and at once its segment."""
    return Scenario(needs, _DHCP_AGENT, networks, has_rounds=True)


# Each rule, what is at stake if it is a strict one, and its test methods.
_TABLE: list[tuple[str, str, dict[str, Scenario]]] = [
    (AUTO_DELETE, '', {
        'test_subnet_then_segment': _race(),
        'test_routed_subnet_then_segment':
            _race(ROUTED, _ROUTED_DHCP, networks=2),
        'test_ipv6_subnet_then_segment': _race(IPV6),
        'test_dual_stack_subnets_then_segment': _race(IPV6),
        'test_leftover_dhcp_port': Scenario(),
        'test_stack_delete': _race(HEAT, TWO_PHYSNETS),
        'test_direct_port_outlives_other_segment': _race(SRIOV, TWO_PHYSNETS),
        'test_other_segment_keeps_its_dhcp_port':
            _race(TWO_HOSTS, ROUTED, _ROUTED_DHCP, networks=2)}),
    ('user ports block', '', {
        'test_user_port_blocks': Scenario(),
        'test_direct_port_blocks': Scenario([SRIOV, TWO_PHYSNETS])}),
    ('subnets block', '', {'test_subnet_blocks': Scenario([ROUTED])}),
    ('harmless refusal', 'a refused delete may destroy a live DHCP port', {
        'test_refusal_keeps_dhcp_port': Scenario([ROUTED, _ROUTED_DHCP])}),
    ('named blockers', 'a refusal may not say which ports block', {
        'test_refusal_names_blockers': Scenario()}),
    ('bind race', "a port may stay bound to another network's VLAN", {
        'test_bind_race': Scenario()}),
    ('subnet race', 'a subnet request may get HTTP 500', {
        'test_subnet_race': Scenario([ROUTED]),
        'test_subnet_update_race': Scenario([ROUTED])}),
    ('SLAAC teardown', 'a routed SLAAC subnet may not delete', {
        'test_slaac_subnet_then_segment': Scenario([IPV6, _ROUTED_DHCP])}),
    ('VLAN race', 'two networks may be given the same VLAN', {
        'test_vlan_race': Scenario([_VLAN], networks=2)}),
    ('routed DHCP', 'a change to a routed network may stop its DHCP', {
        'test_routed_subnet_is_replaced':
            Scenario([ROUTED, _ROUTED_DHCP, _VLAN], _DHCP_AGENT),
        'test_routed_dhcp_port_is_remade':
            Scenario([ROUTED, _ROUTED_DHCP, _VLAN], _DHCP_AGENT)}),
    (INVENTORY, "Nova may put no server on a segment's hosts", {
        'test_inventory_follows_the_last_subnet':
            Scenario([_ROUTED_IPV4], _PLACEMENT),
        'test_server_goes_to_the_segment_that_is_left':
            Scenario([_ROUTED_IPV4, _ROUTED_DHCP, _VLAN], _PLACEMENT)}),
]
RULES = tuple(rule for rule, _, _ in _TABLE)
AT_STAKE = {rule: stake for rule, stake, _ in _TABLE if stake}
STRICT_RULES = tuple(AT_STAKE)
UPSTREAM_RULES = tuple(rule for rule in RULES if rule not in AT_STAKE)
SCENARIOS = {name: dataclasses.replace(scenario, rule=rule)
             for rule, _, scenarios in _TABLE
             for name, scenario in scenarios.items()}
