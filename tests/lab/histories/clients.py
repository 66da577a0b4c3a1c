"""Be many servers at once on a host's bridges, and ask for their services.

Reads clients as JSON, and writes the facts that each found. It sends only
frames, to the lab's own DHCP ports.
"""

import ipaddress
import json
import select
import subprocess
import sys
import time

from scapy import config
from scapy import utils6
from scapy.layers import dhcp
from scapy.layers import dhcp6
from scapy.layers import dns
from scapy.layers import inet
from scapy.layers import inet6
from scapy.layers import l2

TRIES = 3
PATIENCE = 1
STRANGERS = {4: '198.51.100.7', 6: '2001:db8:eeee::7'}
# The gateway, the name servers and the routes.
WANTED = [3, 6, 121]
METADATA = '169.254.169.254'
# Of whatever a DHCP namespace looks for: a client, or a gateway.
NEIGHBOUR = '02:00:00:00:00:99'


class Client:
    def __init__(self, number, bridge, vlan, mac, address, kind):
        self.number, self.bridge, self.vlan = number, bridge, vlan
        self.mac, self.kind = mac, kind
        self.address = ipaddress.ip_address(address)
        self.facts, self.name_servers, self.server_mac = [], [], None

    def frame(self, destination):
        frame = l2.Ether(src=self.mac, dst=destination)
        return frame / l2.Dot1Q(vlan=self.vlan) if self.vlan else frame

    def ask_for_lease(self):
        if self.kind == 'ipv4':
            return (self.frame('ff:ff:ff:ff:ff:ff') /
                    inet.IP(src='0.0.0.0', dst='255.255.255.255') /
                    inet.UDP(sport=68, dport=67) /
                    dhcp.BOOTP(chaddr=bytes.fromhex(self.mac.replace(':', '')),
                               xid=self.number, flags='B') /
                    dhcp.DHCP(options=[('message-type', 'discover'),
                                       ('param_req_list', WANTED), 'end']))
        request = dhcp6.DHCP6_InfoRequest(trid=self.number)
        if self.kind == 'dhcpv6':
            request = (dhcp6.DHCP6_Solicit(trid=self.number) /
                       dhcp6.DHCP6OptIA_NA())
        return (self.frame('33:33:00:01:00:02') /
                inet6.IPv6(src=_link_local(self.mac), dst='ff02::1:2') /
                inet.UDP(sport=546, dport=547) / request /
                dhcp6.DHCP6OptClientId(duid=dhcp6.DUID_LL(lladdr=self.mac)) /
                dhcp6.DHCP6OptOptReq(reqopts=[23]))

    def take_lease(self, reply):
        if self.kind == 'ipv4':
            if reply[dhcp.BOOTP].yiaddr != str(self.address):
                return False
            options = {each[0]: each[1:] for each in reply[dhcp.DHCP].options}
            self.name_servers = options.get('name_server', [])
            self.facts += [f'route to {route.partition(":")[0]}' for route in
                           options.get('classless_static_routes', [[]])[0]]
            self.facts += ['gateway'] * ('router' in options)
        else:
            given = reply.getlayer(dhcp6.DHCP6OptIAAddress)
            if self.kind == 'dhcpv6' and not (
                    given and given.addr == str(self.address)):
                return False
            if dhcp6.DHCP6OptDNSServers in reply:
                self.name_servers = reply[dhcp6.DHCP6OptDNSServers].dnsservers
        self.server_mac = reply.src
        self.facts.append('lease')
        return True

    def ask_for_services(self):
        """Yield the fact that an answer would show, and the question."""
        if not self.server_mac:
            return
        frame = self.frame(self.server_mac)
        layer = inet.IP if self.kind == 'ipv4' else inet6.IPv6
        own_name = dns.DNS(qd=dns.DNSQR(qname=self.address.reverse_pointer,
                                        qtype='PTR'))
        for fact, source in (('DNS', str(self.address)),
                             ('open DNS', STRANGERS[self.address.version])):
            for server in self.name_servers:
                yield fact, (frame / layer(src=source, dst=server) /
                             inet.UDP(dport=53) / own_name)
        if self.kind == 'ipv4':
            yield 'metadata', (frame /
                               inet.IP(src=str(self.address), dst=METADATA) /
                               inet.TCP(dport=80, flags='S'))


def exchange(sockets, questions, take):
    """Ask until ``take`` has accepted an answer to each, or for long enough.

    ``questions`` has a bridge and a frame, by the key that the answer has.
    """
    for _ in range(TRIES):
        for bridge, frame in questions.values():
            sockets[bridge].send(frame)
        deadline = time.monotonic() + PATIENCE
        while questions and (ready := select.select(
                sockets.values(), [], [],
                max(0, deadline - time.monotonic()))[0]):
            for socket in ready:
                if (frame := socket.recv()) is None:
                    continue
                if answer := _as_neighbour(frame):
                    socket.send(answer)
                elif (key := _key(frame)) in questions and take(key, frame):
                    del questions[key]


def _key(frame):
    if dhcp.BOOTP in frame:
        return frame[dhcp.BOOTP].op == 2 and frame[dhcp.BOOTP].xid
    for layer in (dhcp6.DHCP6_Advertise, dhcp6.DHCP6_Reply):
        if layer in frame:
            return frame[layer].trid
    if dns.DNS in frame or inet.TCP in frame and frame[inet.TCP].flags == 'SA':
        return frame.dport
    return None


def _as_neighbour(frame):
    answer = l2.Ether(src=NEIGHBOUR, dst=frame.src)
    if l2.Dot1Q in frame:
        answer /= l2.Dot1Q(vlan=frame.vlan)
    if l2.ARP in frame and frame.op == 1 and frame.psrc != frame.pdst:
        return answer / l2.ARP(op=2, hwsrc=NEIGHBOUR, psrc=frame.pdst,
                               hwdst=frame.hwsrc, pdst=frame.psrc)
    if inet6.ICMPv6ND_NS in frame and frame[inet6.IPv6].src != '::':
        # This is how dnsmasq learns a DHCPv6 client's MAC address.
        mac = utils6.in6_addrtomac(frame.tgt) or NEIGHBOUR
        return (answer / inet6.IPv6(src=frame.tgt, dst=frame[inet6.IPv6].src) /
                inet6.ICMPv6ND_NA(tgt=frame.tgt, S=1) /
                inet6.ICMPv6NDOptDstLLAddr(lladdr=mac))
    return None


def _link_local(mac):
    return f'fe80::{utils6.in6_mactoifaceid(mac)}'


def visit(clients):
    sockets = {}
    for bridge in {client.bridge for client in clients}:
        subprocess.run(['ip', 'link', 'set', bridge, 'up'], check=True)
        sockets[bridge] = config.conf.L2socket(bridge)
    exchange(sockets, {client.number: (client.bridge, client.ask_for_lease())
                       for client in clients},
             lambda number, reply: clients[number - 1].take_lease(reply))

    asked, questions = {}, {}
    for client in clients:
        for fact, frame in client.ask_for_services():
            frame.sport = port = 20000 + len(asked)
            asked[port] = client, fact
            questions[port] = client.bridge, frame

    def take(port, reply):
        client, fact = asked[port]
        if fact != 'DNS' or reply[dns.DNS].an:
            client.facts.append(fact)
        return True

    exchange(sockets, questions, take)
    for client in clients:
        if client.name_servers and 'DNS' not in client.facts:
            client.facts.append('dead DNS')
    return [client.facts for client in clients]


if __name__ == '__main__':
    print(json.dumps(visit([Client(number, **fields) for number, fields
                            in enumerate(json.load(sys.stdin), 1)])))
