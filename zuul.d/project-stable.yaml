---
# Written by "python -m tools.make_jobs", from its table of branches.
- project:
    check:
      jobs:
        - neutron-segdel-patched-2026-2:
            branches: ^main$
            voting: false
        - neutron-segdel-stock-2026-2:
            branches: ^main$
            voting: false
        - neutron-segdel-patched-2026-1:
            branches: ^main$
            voting: false
        - neutron-segdel-stock-2026-1:
            branches: ^main$
            voting: false
        - neutron-segdel-patched-2025-2:
            branches: ^main$
            voting: false
        - neutron-segdel-stock-2025-2:
            branches: ^main$
            voting: false
