"""What must still be so on a rack's network. It shares no code with audit."""

import subprocess

from tests.lab.inside import base
from tests.lab.racks import rack as racks

KEPT_FIELDS = ('mac_address', 'security_groups', 'allowed_address_pairs',
               'trunk_details')
LEASE_SECONDS = 20


class Harm(Exception):
    pass


class Judge:
    def __init__(self, rack):
        self.rack, self.api, self.client = rack, rack.api, None
        self._plug_a_client()
        self.start_afresh()

    def start_afresh(self):
        """Record the state anew, after a person has removed something."""
        self.facts, self.states = self._look(), self._server_states()

    def _subnets(self):
        return self.api.list('subnet', f'network_id={self.rack.id}')

    def _plug_a_client(self):
        """On the segment that stays, if this host reaches it."""
        rack = self.rack
        if rack.places.get(rack.ids.get('kept')) != 'near':
            return
        for subnet in self._subnets():
            if (subnet['ip_version'], subnet['enable_dhcp']) == (4, True) and (
                    subnet['segment_id'] != rack.ids.get('doomed')):
                rack.ids['served'] = subnet['id']
                key = rack.port('client', 'served', device_owner='a client',
                                **{'binding:host_id': 'lab'})
                [self.client] = self.api.list('port', f'id={key}')
                base.plug(self.client)
                rack.undo.callback(base.unplug, self.client)
                if not self._has_a_lease():
                    self.client = None
                return

    def _has_a_lease(self):
        return not subprocess.run(base.dhcp_client(self.client, LEASE_SECONDS),
                                  capture_output=True).returncode

    def _look(self):
        """Each fact, with the words by which an audit may announce its end."""
        rack, facts = self.rack, {}
        subnets = {each['id']: each for each in self._subnets()}
        segments = {each['id'] for each in self.api.list(
            'segment', f'network_id={rack.id}')}
        reached = {'near', 'far'} if rack.site.has_nova else {'near'}
        for key, subnet in subnets.items():
            if subnet['segment_id'] != rack.ids['doomed'] and any(
                    rack.places[each] in reached for each in segments
                    if subnet['segment_id'] in (None, each)):
                facts[f'way into subnet {key}'] = None
        for port in self.api.list('port', f'network_id={rack.id}'):
            key = port['id']
            for ip in port['fixed_ips']:
                subnet = subnets.get(ip['subnet_id'], {})
                is_doomed = subnet.get('segment_id') == rack.ids['doomed']
                fact = f'address {ip["ip_address"]} of port {key}'
                if key in rack.in_use and subnet.get('ipv6_address_mode'
                                                     ) in (None, 'dhcpv6'):
                    facts[fact] = ip['ip_address'] if is_doomed else None
                elif 'router' in port['device_owner'] and not is_doomed:
                    facts[fact] = None
            if key in rack.in_use:
                facts.update(dict.fromkeys(
                    f'{name} {port.get(name)} of port {key}'
                    for name in KEPT_FIELDS))
                facts.update({
                    f'floating IP {each["id"]} of port {key}': each['id']
                    for each in self.api.list('floatingip', f'port_id={key}')})
        if rack.aggregate and (rack.nova.aggregate(rack.aggregate) or {}
                               ).get('hosts'):
            facts['aggregate of the operator'] = None
        return facts

    def _server_states(self):
        """With whether its port is bound, and has an address."""
        return {server: (self.rack.nova.at_rest(server)['status'],
                         port['binding:vif_type'], bool(port['fixed_ips']))
                for key, server in self.rack.servers.items()
                for port in self.api.list('port', f'id={key}')}

    def takes_servers(self):
        """As Nova's filter has it: each segment with a subnet is published."""
        homes = {each['segment_id'] for each in self._subnets()} - {None}
        return self.rack.site.has_nova and all(
            map(self.rack.nova.aggregates_of, homes))

    def after_a_command(self, announced):
        """``announced`` is what the audit has said that moves would lose."""
        now = self._look()
        for fact, words in self.facts.items():
            if fact not in now and not (words and words in announced):
                raise Harm(f'lost {fact}')
        if self.client and not self._has_a_lease():
            raise Harm('lost leases on the other segment')
        return now

    def at_rest(self, announced):
        """When the audit has no more commands, no server is half moved."""
        now = self.after_a_command(announced)
        for fact in self.facts.keys() - now.keys():
            if fact.startswith('floating'):
                raise Harm(f'lost {fact}')
        if (states := self._server_states()) != self.states:
            raise Harm(f'lost servers: {self.states} became {states}')

    def require_boots(self):
        # Neutron tells Nova afterwards, so a wrong answer may be passing.
        if not racks.until(self.takes_servers, 5):
            raise Harm('lost boots on the whole network')
