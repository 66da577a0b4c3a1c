"""What stops a subnet's DHCP on stock Neutron, and the way round each."""

from neutron_segdel.audit import findings

_RESTART = 'DHCP and DNS pause on each network while its dnsmasq restarts'
SET_UP_AGAIN = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Its port was deleted, as by a refused segment delete, or its agent has '
    'missed a change. Have the agents set the network up again.',
    interrupts=_RESTART)
REPLACE_PORT = findings.Remedy(
    findings.STUCK,
    "The segment's DHCP is broken: its subnets have changed, and stock "
    "Neutron refuses to change its DHCP port. The repair deletes that port, "
    'and has the agents set the network up again.',
    interrupts=f'{_RESTART}, and the port may get another address')
SCHEDULE = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Give the network to an agent. If you are emptying the one that is named, '
    'take another that reaches the segment.')
WIDEN = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Add a pool from FIRST_IP to LAST_IP, addresses that nothing outside '
    'Neutron uses, or free an address. Then audit again.',
    interrupts=_RESTART)
BRING_AN_AGENT = findings.Remedy(
    findings.NO_DHCP_AGENT,
    'Nobody serves the subnet. Enable or start the agent that is named, or '
    'run one on another host that reaches the segment. Then audit again.')
SEPARATE = findings.Remedy(
    findings.CROWDED,
    'A stock agent serves only one of them, and stalls for its other networks '
    'too. It does if this, run on that host, lists fewer servers than there '
    'are segments. Then let the host reach only one of them, or turn DHCP off '
    'on the subnets of the others, and restart its DHCP agent.', guess=True)
STALLED = findings.Remedy(
    findings.NO_DHCP_PORT,
    'Its agent may be stalled by a network whose segments share that host. '
    'Settle that finding first, and audit again.', guess=True)
DELETE_RESERVED = findings.Remedy(
    findings.RESERVED,
    'Delete it. No agent uses it, and a server without the patch gives it to '
    'the agent of any segment, which then gives no lease.',
    interrupts="its segment's DHCP, if an agent has taken it since this audit")

REPAIRABLE = (SET_UP_AGAIN.text, REPLACE_PORT.text)
# An agent that is at work may yet end these.
PASSING = (*REPAIRABLE, SCHEDULE.text, STALLED.text)
