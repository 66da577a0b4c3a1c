---
- project-template:
    name: neutron-segdel-jobs
    description: |
      Goes red when the race of bug 1878632 comes back, on the branch of the
      change under test.
    check:
      jobs:
        - neutron-segdel-stock
    gate:
      jobs:
        - neutron-segdel-stock

- project:
    default-branch: main
    templates:
      - neutron-segdel-jobs
    check:
      jobs: &jobs
        - neutron-segdel-lint
        - neutron-segdel-unit
        - neutron-segdel-patched
        - neutron-segdel-canary
        - neutron-segdel-two-node
        - neutron-segdel-heat
        - neutron-segdel-patched-2026-1
        - neutron-segdel-stock-2026-1
        - neutron-segdel-patched-2025-2
        - neutron-segdel-stock-2025-2
        - neutron-segdel-patched-2025-1
        - neutron-segdel-stock-2025-1
    gate:
      jobs: *jobs
