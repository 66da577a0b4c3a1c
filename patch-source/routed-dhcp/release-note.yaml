---
fixes:
  - |
    On a routed provider network, the DHCP agent now goes on serving leases
    after a subnet is added to a segment, after a subnet is given its
    ``segment_id``, and after the DHCP port is deleted. It serves several
    segments of one network on the same host.
  - |
    The DHCP agent no longer leaves a dnsmasq process or a namespace behind
    when a routed subnet is deleted during its set-up, or a routed network
    while the agent is down.
security:
  - |
    Where one host serves several segments of a network, each dnsmasq is given
    ``--interface``. dnsmasq then ignores ``--local-service``, and answers DNS
    queries from any address that can reach its DHCP port. Filter port 53 if
    such a network is public.
