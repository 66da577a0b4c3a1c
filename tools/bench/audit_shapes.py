"""The CPU time of "segdel audit" on clouds of several shapes.

Usage: python -m tools.bench.audit_shapes

A stand-in for Neutron serves the lists.
"""

import collections
import http.server
import itertools
import json
import resource
import subprocess
import threading
from typing import Any
from urllib import parse
import uuid

from tools.bench import audit

POOLS = [{'start': '10.0.0.2', 'end': '10.0.0.254'}]
# Networks, racks, hosts a rack, subnets a segment, and whether DHCP is served.
SHAPES = {
    '15 racks': (10, 15, 20, 1, True),
    '200 racks': (10, 200, 20, 1, True),
    '20,000 agents': (10, 2, 10000, 1, True),
    '5,000 subnets on a network': (1, 1, 20, 5000, True),
    '2,000 findings': (10, 200, 1, 1, False),
}
Lists = dict[str, list[dict[str, Any]]]


def cloud(networks: int, racks: int, hosts: int, subnets: int,
          is_served: bool) -> Lists:
    lists: Lists = collections.defaultdict(list)
    ids = (str(uuid.UUID(int=number)) for number in itertools.count(1))

    def add(kind: str, **fields: Any) -> dict[str, Any]:
        lists[kind].append({'id': next(ids), **fields})
        return lists[kind][-1]

    def add_port(host: str, on: list[dict[str, Any]], **fields: Any) -> None:
        add('ports', network_id=on[0]['network_id'], status='ACTIVE', **fields,
            fixed_ips=[{'subnet_id': each['id'], 'ip_address': '10.0.0.2'}
                       for each in on],
            **{'binding:host_id': host, 'binding:vif_type': 'ovs'})

    add('extensions', alias='segment')
    for rack in range(racks):
        add('agents', agent_type='DHCP agent', host=f'{rack}-0',
            alive=True, admin_state_up=True)
        for host in range(hosts):
            add('agents', agent_type='Open vSwitch agent', alive=True,
                host=f'{rack}-{host}',
                configurations={'bridge_mappings': {f'rack{rack}': 'br'}})
    for vlan in range(1, networks + 1):
        network = add('networks', admin_state_up=True, segments=[])
        for rack in range(racks):
            place = {'network_type': 'vlan', 'segmentation_id': vlan,
                     'physical_network': f'rack{rack}'}
            network['segments'].append(
                {f'provider:{key}': value for key, value in place.items()})
            segment = add('segments', network_id=network['id'], **place)
            made = [add('subnets', network_id=network['id'], enable_dhcp=True,
                        segment_id=segment['id'], allocation_pools=POOLS)
                    for _ in range(subnets)]
            if is_served:
                add_port(f'{rack}-0', made, device_owner='network:dhcp',
                         device_id=f'dhcp-{network["id"]}-{vlan}')
            for host in range(min(hosts, 20)):
                add_port(f'{rack}-{host}', made[:1], device_owner='compute:a')
    return lists


class Neutron(http.server.BaseHTTPRequestHandler):
    lists: Lists

    def log_message(self, *_: Any) -> None:
        pass

    def do_GET(self) -> None:
        url = parse.urlsplit(self.path)
        kind = url.path.rpartition('/')[2]
        query = parse.parse_qs(url.query)
        if url.path.endswith('/dhcp-agents'):
            return self.send_error(404)
        filters = {key: set(query[key])
                   for key in query.keys() - {'fields', 'limit'}}
        self.send_response_only(200)
        self.send_header('Content-Type', 'application/json')
        self.end_headers()
        self.wfile.write(json.dumps({kind: [
            item for item in self.lists[kind] if all(
                item.get(key) in filters[key] for key in filters)]}).encode())


def cpu_seconds(url: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [audit.SEGDEL, 'audit'], capture_output=True, env={
            'OS_AUTH_TYPE': 'admin_token', 'OS_TOKEN': 'none',
            'OS_ENDPOINT': url})
    assert done.returncode < 2, done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    server = http.server.HTTPServer(('127.0.0.1', 0), Neutron)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name, shape in SHAPES.items():
        Neutron.lists = cloud(*shape)
        seconds = cpu_seconds(f'http://127.0.0.1:{server.server_port}')
        print(f'{name}: {seconds:.1f} s of CPU time')


if __name__ == '__main__':
    main()
