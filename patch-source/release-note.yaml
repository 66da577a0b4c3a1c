---
fixes:
  - |
    A segment delete that is refused because of an associated subnet no
    longer deletes the DHCP ports that are bound to the segment.
  - |
    A segment delete that overlaps a port binding, or the creation or update of
    a subnet, no longer ends in HTTP 500, nor leaves a port bound to a
    segmentation ID that another network can take. The request that loses is
    refused or, for a port, ends as ``binding_failed``.
  - |
    A segment delete that overlaps a change of the network's segmentation ID,
    a network delete or the release of a dynamic segment no longer releases an
    ID that another network is using, nor keeps an unused one allocated.
  - |
    An agent that starts while a segment is deleted is now mapped to the other
    segments.
  - |
    A SLAAC or DHCPv6 stateless subnet of a routed network can now be deleted
    while only DHCP ports use it.
other:
  - |
    The ``SegmentInUse`` error now counts only the ports that block the
    delete, and gives the IDs of the first ten.
