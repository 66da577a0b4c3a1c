---
- pragma:
    implied-branch-matchers: false

- job:
    name: neutron-segdel-lab
    description: |
      Runs the segment delete scenarios on the Neutron that Zuul checked out,
      in a throwaway lab and with no DevStack. Its libraries are those of the
      branch's upper-constraints.txt.

      .. zuul:jobvar:: segdel_prove_options
         :type: list

         Options of "segdel prove". By default the files run as they are, and
         the upstream rules must hold.
    nodeset:
      nodes:
        - name: lab
          label: debian-bookworm
    timeout: 1800
    run: playbooks/lab.yaml
    required-projects:
      - opendev.org/openstack/neutron
      - opendev.org/openstack/requirements
      - name: x/neutron-segdel-tempest
        override-checkout: main
    vars:
      segdel_prove_options:
        - --state=as-is

- job:
    name: neutron-segdel-tests
    description: All that tools/test runs in neutron-segdel-tempest, with labs.
    nodeset:
      nodes:
        - name: lab
          label: debian-bookworm
    timeout: 3600
    run: playbooks/tests.yaml
    vars:
      segdel_test_options: []

- job:
    name: neutron-segdel-tests-long
    parent: neutron-segdel-tests
    description: The same, with every case of which it takes a sample.
    timeout: 10800
    vars:
      segdel_test_options:
        - --long
