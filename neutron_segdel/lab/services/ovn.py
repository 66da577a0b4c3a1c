"""OVN: its two databases, ovn-northd and ovn-controller."""

from neutron_segdel.console import errors
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import agent
from neutron_segdel.lab.services import openvswitch
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources import source as sources

# Where ovn-nbctl and ovn-sbctl look. In a lab, /run is private.
RUN = places.ROOT.parent / 'ovn'
CONTROLLER = 'ovn-controller'


def check_release(source: sources.Source) -> None:
    if not source.has_ovn:
        raise errors.SegdelError(
            f'Neutron {source.version} is too old for --with ovn, which needs '
            f'Victoria or later; choose {releases.NEWEST}')


def start_central(lab: runtime.Lab) -> None:
    RUN.mkdir()
    for name, port in topologies.OVN_PORTS.items():
        log, database = f'ovn-{name}', lab.folder('ovn') / f'{name}.db'
        lab.run(log, 'ovsdb-tool', 'create', database,
                f'/usr/share/ovn/ovn-{name}.ovsschema')
        lab.spawn(log, 'ovsdb-server', database, '-vsyslog:off',
                  f'--remote=ptcp:{port}:127.0.0.1',
                  f'--remote=punix:{RUN}/ovn{name}_db.sock',
                  f'--unixctl={RUN}/ovn{name}_db.ctl')
        lab.wait_for_port(log, port)
        lab.run(log, f'ovn-{name}ctl', '-vsyslog:off',
                f'--db=tcp:127.0.0.1:{port}', 'init')
    lab.spawn('ovn-northd', 'ovn-northd', '-vsyslog:off')


def start_controller(lab: runtime.Lab) -> None:
    host = places.MAIN_HOST
    settings = {
        'system-id': '5e6de1ab-0000-4000-8000-000000000001',
        'hostname': host.name,
        'ovn-remote': f'tcp:127.0.0.1:{topologies.OVN_PORTS["sb"]}',
        'ovn-encap-type': 'geneve',
        'ovn-encap-ip': host.address,
        'ovn-bridge-datapath-type': 'netdev',
        'ovn-bridge-mappings': openvswitch.mappings(lab, host)}
    openvswitch.vsctl(lab, host, 'set', 'Open_vSwitch', '.', *(
        f'external_ids:{key}={value}' for key, value in settings.items()))
    # It speaks a newer OpenFlow than Neutron's agent.
    openvswitch.vsctl(lab, host, 'clear', 'Bridge', 'br-int', 'protocols')
    lab.spawn(CONTROLLER, CONTROLLER, '-vsyslog:off')
    agent.wait_for_report(lab, host, CONTROLLER)


CENTRAL = runtime.Service(
    'ovn-central', start_central, check_release=check_release,
    programs={'ovn-northd': 'ovn-central'})
CHASSIS = runtime.Service(CONTROLLER, start_controller,
                          programs={CONTROLLER: 'ovn-host'})
