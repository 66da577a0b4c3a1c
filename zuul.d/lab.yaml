---
- pragma:
    implied-branch-matchers: false

- job:
    name: neutron-segdel-lab
    description: |
      Runs the segment delete scenarios on the Neutron that Zuul checked out,
      in a throwaway lab and with no DevStack.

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
      - name: x/neutron-segdel-tempest
        override-checkout: main
    vars:
      segdel_prove_options:
        - --state=as-is
