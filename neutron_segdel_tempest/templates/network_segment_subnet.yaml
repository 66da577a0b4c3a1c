---
heat_template_version: "2017-02-24"

description: >
  A network, a second segment, and a DHCP subnet that depends on the segment,
  so that a stack delete removes the subnet and then the segment.

parameters:
  name: {type: string}
  network_physnet: {type: string}
  segment_physnet: {type: string}
  segment_network_type: {type: string}
  vlan_id: {type: number}
  cidr: {type: string}

conditions:
  is_vlan: {equals: [{get_param: segment_network_type}, vlan]}

resources:
  network:
    type: OS::Neutron::Net
    properties:
      name: {get_param: name}
      value_specs:
        provider:network_type: vlan
        provider:physical_network: {get_param: network_physnet}

  segment:
    type: OS::Neutron::Segment
    properties:
      network: {get_resource: network}
      network_type: {get_param: segment_network_type}
      physical_network: {get_param: segment_physnet}
      segmentation_id: {if: [is_vlan, {get_param: vlan_id}, null]}

  subnet:
    type: OS::Neutron::Subnet
    depends_on: segment
    properties:
      network: {get_resource: network}
      cidr: {get_param: cidr}
      enable_dhcp: true
