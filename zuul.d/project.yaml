---
- project:
    default-branch: main
    check:
      jobs:
        - neutron-segdel-patched: &on_master
            # They check out our "main", so they cannot test another branch.
            branches: ^main$
            # DevStack's jobs match only its own branch names. Without this,
            # Zuul finds no parent and silently drops the job.
            override-checkout: master
        - neutron-segdel-canary: *on_master
        - neutron-segdel-nova: *on_master
        # A job votes once a build of it has succeeded.
        - neutron-segdel-stock: &unproven
            <<: *on_master
            voting: false
        - neutron-segdel-two-node: *unproven
        - neutron-segdel-heat: *unproven
        - neutron-segdel-ovn: *unproven
        - neutron-segdel-lab: *unproven
        - neutron-segdel-lint: &non_voting
            voting: false
        - neutron-segdel-unit: *non_voting
        - neutron-segdel-tests: *non_voting
    gate:
      jobs:
        - neutron-segdel-patched: *on_master
        - neutron-segdel-canary: *on_master
        - neutron-segdel-nova: *on_master
    periodic:
      jobs:
        - neutron-segdel-tests-long
