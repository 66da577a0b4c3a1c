---
- project:
    default-branch: main
    check:
      jobs: &jobs
        - neutron-segdel-lint
        - neutron-segdel-unit
        - neutron-segdel-stock: &on_master
            # They check out our "main", so they cannot test another branch.
            branches: ^main$
            # DevStack's jobs match only its own branch names. Without this,
            # Zuul finds no parent and silently drops the job.
            override-checkout: master
        - neutron-segdel-patched: *on_master
        - neutron-segdel-canary: *on_master
        - neutron-segdel-two-node: *on_master
        - neutron-segdel-heat: *on_master
        - neutron-segdel-ovn: *on_master
        - neutron-segdel-nova: *on_master
        - neutron-segdel-lab: *on_master
    gate:
      jobs: *jobs
