---
# Otherwise a second branch here would limit these to changes on "main".
- pragma:
    implied-branch-matchers: false

- job:
    name: neutron-segdel-patched
    parent: neutron-segdel-base
    description: With the patch, all rules hold.

- job:
    name: neutron-segdel-stock
    parent: neutron-segdel-base
    description: Without the patch, upstream's fix keeps the upstream rules.
    vars:
      devstack_localrc:
        SEGDEL_NEUTRON_STATE: stock

- job:
    name: neutron-segdel-canary
    parent: neutron-segdel-base
    description: |
      With upstream's fix disabled, each auto-delete scenario must fail with
      the bug's 409. If this job fails, the others' success means nothing.
    # The parent's pattern would call the job failed at the first red test.
    failure-output: !override []
    vars:
      devstack_localrc:
        SEGDEL_NEUTRON_STATE: unfixed

- job:
    name: neutron-segdel-two-node
    parent: neutron-segdel-base
    description: With a DHCP agent on each of two nodes, both ports go.
    nodeset: openstack-two-node-noble
    vars:
      devstack_localrc:
        SEGDEL_DHCP_AGENTS_PER_NETWORK: 2

- job:
    name: neutron-segdel-heat
    parent: neutron-segdel-base
    description: With Heat, a stack of the bug report's resources deletes.
    required-projects:
      - opendev.org/openstack/heat
    vars:
      devstack_plugins:
        heat: https://opendev.org/openstack/heat
      devstack_services:
        heat: true
        h-api: true
        h-eng: true

- job:
    name: neutron-segdel-ovn
    parent: neutron-segdel-base
    description: Under ML2/OVN, with the patch, the rules that apply hold.
    vars:
      devstack_localrc:
        Q_AGENT: ovn
      devstack_services:
        ovn-controller: true
        ovn-northd: true
        ovs-vswitchd: true
        ovsdb-server: true
        q-ovn-agent: true
        q-agt: false
        q-dhcp: false

- job:
    name: neutron-segdel-nova
    parent: neutron-segdel-base
    description: With Nova's fake hypervisor, servers boot on their segments.
    vars:
      devstack_localrc:
        VIRT_DRIVER: fake
      devstack_services:
        g-api: true
        n-api: true
        n-cond: true
        n-cpu: true
        n-sch: true
        placement-api: true
        placement-client: true

- job:
    name: neutron-segdel-lint
    parent: tox
    description: Lint and types of neutron-segdel-tempest.
    vars:
      tox_envlist: pep8

- job:
    name: neutron-segdel-unit
    parent: tox
    description: The tests of neutron-segdel-tempest that need no root.
    vars:
      tox_envlist: py3,tooling
