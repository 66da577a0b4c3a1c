"""The balancer that gives each request to the next of Neutron's servers."""

from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies

NAME = 'haproxy'

CONFIG = f"""\
global
    maxconn 200
    nbthread 1

listen neutron
    bind 127.0.0.1:{topologies.API_PORT}
    mode http
    balance roundrobin
    option http-server-close
    # A request is sent once.
    retries 0
    timeout connect 1m
    timeout client 1h
    timeout server 1h
"""


def start(lab: runtime.Lab) -> None:
    servers = ''.join(f'    server {each.host} 127.0.0.1:{each.api_port}\n'
                      for each in lab.topology.controllers)
    lab.spawn(NAME, NAME, '-f', lab.write('haproxy.cfg', CONFIG + servers))
    lab.wait_for_port(NAME, topologies.API_PORT)


SERVICE = runtime.Service(NAME, start, programs={NAME: 'haproxy'})
