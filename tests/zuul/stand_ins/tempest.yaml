---
- job:
    name: devstack-tempest
    parent: devstack
    required-projects:
      - opendev.org/openstack/tempest
    failure-output:
      - '\{\d+\} .* \.\.\. FAILED'
    vars:
      devstack_services:
        tempest: true
