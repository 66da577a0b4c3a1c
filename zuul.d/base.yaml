---
# Otherwise a second branch here would limit these to changes on "main".
- pragma:
    implied-branch-matchers: false

- job:
    name: neutron-segdel-base
    parent: devstack-tempest
    abstract: true
    description: |
      Keystone and Neutron with the ML2 layout of bug 1878632, and the segment
      delete scenarios. "segdel judge" decides the result, so a scenario that
      was skipped fails the job.

      Choose Neutron's state with SEGDEL_NEUTRON_STATE in devstack_localrc.
    nodeset: openstack-single-node-noble
    timeout: 3600
    run: playbooks/scenarios.yaml
    required-projects:
      - name: x/neutron-segdel-tempest
        # One branch serves all of Neutron's, and it is not called "master".
        override-checkout: main
    roles:
      - zuul: opendev.org/openstack/devstack
      - zuul: opendev.org/openstack/tempest
    vars:
      tox_envlist: all
      tempest_test_regex: segment
      tempest_concurrency: 2
      tempest_plugins:
        - neutron-segdel-tempest
      devstack_plugins: &plugins
        # Zuul has put it there, so DevStack clones nothing.
        neutron-segdel-tempest: /opt/stack/neutron-segdel-tempest
      devstack_localrc:
        NEUTRON_CREATE_INITIAL_NETWORKS: false
        SEGDEL_NEUTRON_STATE: patched
      devstack_services: &agents_only
        q-agt: true
        q-dhcp: true
        c-api: false
        c-bak: false
        c-sch: false
        c-vol: false
        etcd3: false
        g-api: false
        n-api: false
        n-api-meta: false
        n-cond: false
        n-cpu: false
        n-novnc: false
        n-sch: false
        ovn-controller: false
        ovn-northd: false
        ovs-vswitchd: false
        ovsdb-server: false
        placement-api: false
        placement-client: false
        q-ovn-agent: false
        q-ovn-metadata-agent: false
        s-account: false
        s-container: false
        s-object: false
        s-proxy: false
        tls-proxy: false
    group-vars:
      subnode:
        devstack_plugins: *plugins
        devstack_services: *agents_only
