"""A cloud with ML2/OVN, judged by its northbound database."""

import csv

from neutron_segdel.lab import places
from neutron_segdel.lab.services import neutron
from tests.lab.histories import cloud
from tests.lab.histories import observer
from tests.lab.inside import base

MAINTENANCE = 'plugins/ml2/drivers/ovn/mech_driver/ovsdb/maintenance.py'
MAINTAIN = places.ROOT / 'maintain'


class Cloud(cloud.Cloud):
    EXTRAS = ('ovn',)
    # The worker's check runs when a history says so, not every five minutes.
    SHORTCUTS = (
        (MAINTENANCE, r'spacing=ovn_const\.DB_CONSISTENCY_CHECK_INTERVAL,',
         'spacing=(1),'),
        (MAINTENANCE, r'def check_for_inconsistencies\(self\):',
         f"""def check_for_inconsistencies(self):
        import os
        if os.path.exists('{MAINTAIN}'):
            self._check_now()
            os.unlink('{MAINTAIN}')

    def _check_now(self):"""))

    def maintain(self):
        """Have the maintenance worker mend what differs from Neutron."""
        # It passes over what is less than a minute old.
        base.query('UPDATE standardattributes '
                   'SET created_at = created_at - INTERVAL 1 HOUR')
        MAINTAIN.touch()
        self.lab.wait_for(neutron.NAME, "OVN's maintenance worker",
                          lambda: not MAINTAIN.exists())

    def _rows(self, table, *columns):
        listed = self.call('lab', 'ovn-nbctl', '--format=csv', '--data=bare',
                           f'--columns={",".join(columns)}', 'list', table)
        return list(csv.reader(listed.splitlines()))[1:]

    def _switches(self):
        """By the id of its network or segment: its ports, by their names."""
        ports = {key: (name, tag, options, bool(dhcp4 or dhcp6))
                 for key, name, tag, options, dhcp4, dhcp6 in self._rows(
                     'Logical_Switch_Port', '_uuid', 'name', 'tag_request',
                     'options', 'dhcpv4_options', 'dhcpv6_options')}
        tags = dict(self._rows('Logical_Switch_Port', 'name', 'tag'))
        return {name.removeprefix('neutron-'): {
            port: {'tag': tag or tags[port], 'options': options, 'dhcp': dhcp}
            for port, tag, options, dhcp in map(ports.get, keys.split())}
            for name, keys in self._rows('Logical_Switch', 'name', 'ports')}

    def observe(self, networks, pool, wait_for_rest):
        views = list(pool.map(observer.View, networks))
        list(pool.map(self._bind, [port for view in views
                                   for port in view.ports.values()]))
        wait_for_rest()
        switches = self._switches()
        for view in views:
            _note(view, {key: switches[key] for key in (
                view.network.id, *view.network.ids.values())
                if key in switches})

    def _bind(self, port):
        """A segment's own switch gets a port only once it is bound."""
        self.request('PUT', f'ports/{port["id"]}',
                     {'port': {'binding:host_id': 'lab'}})

    def note_leftovers(self, deleted):
        switches = self._switches()
        options = ' '.join(ids for ids, in self._rows('DHCP_Options',
                                                      'external_ids'))
        for network in deleted:
            for name, key in {**network.ids, 'network': network.id}.items():
                if key in switches or key in options:
                    network.record.bad.append(f'row of {name} left')


def _note(view, switches):
    record = view.record
    names = {key: name for name, key in view.network.ids.items()}
    live = {segment['id']: segment for segment in view.segments}
    for owner, ports in switches.items():
        if owner not in {view.network.id, *live}:
            record.bad.append(f'switch of deleted {names[owner]}')
        wired = [name.removeprefix('provnet-') for name in ports
                 if name.startswith('provnet-')]
        for key in wired:
            segment, port = live.get(key), ports[f'provnet-{key}']
            # Neutron leaves it untagged on a segment's own switch.
            tag = str(segment['segmentation_id']) if segment else None
            if segment and port['tag'] == ('' if owner == key else tag) and (
                    segment['physical_network'] in port['options']):
                record.good.append(f'localnet port of {names[key]}')
            else:
                record.bad.append(f'wrong localnet port of {names[key]}')
        for key, client in view.ports.items():
            subnet = view.subnets[key]
            if client['id'] in ports:
                record.good.append(f'port on {subnet["name"]}')
                record.good += [f'DHCP on {subnet["name"]}'] * ports[
                    client['id']]['dhcp']
                record.good += [f'way out of {subnet["name"]}'] * (
                    subnet['segment_id'] in wired)
