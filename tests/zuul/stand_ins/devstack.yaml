---
# This is on every branch, so Zuul limits each copy to its branch's name.
- nodeset:
    name: openstack-single-node-noble
    nodes:
      - {name: controller, label: ubuntu-noble}
    groups:
      - {name: tempest, nodes: [controller]}

- nodeset:
    name: openstack-two-node-noble
    nodes:
      - {name: controller, label: ubuntu-noble}
      - {name: compute1, label: ubuntu-noble}
    groups:
      - {name: tempest, nodes: [controller]}
      - {name: subnode, nodes: [compute1]}

- job:
    name: devstack
    required-projects:
      - opendev.org/openstack/devstack
      - opendev.org/openstack/neutron
    vars:
      devstack_localrc:
        # DevStack defines this variable only in its own pre-run playbook.
        PUBLIC_BRIDGE_MTU: "{{ external_bridge_mtu }}"
      devstack_services:
        q-svc: true
        ovn-controller: true
        ovn-northd: true
