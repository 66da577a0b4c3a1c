---
- job:
    name: devstack-tempest
    parent: devstack
    required-projects:
      - opendev.org/openstack/tempest
    failure-output:
      - FAILED
