---
# Written by "python -m tools.make_jobs", from its table of branches.
- pragma:
    implied-branch-matchers: false

- job:
    name: neutron-segdel-patched-2026-2
    parent: neutron-segdel-patched
    description: As neutron-segdel-patched, on stable/2026.2.
    override-checkout: stable/2026.2

- job:
    name: neutron-segdel-stock-2026-2
    parent: neutron-segdel-stock
    description: As neutron-segdel-stock, on stable/2026.2.
    override-checkout: stable/2026.2

- job:
    name: neutron-segdel-patched-2026-1
    parent: neutron-segdel-patched
    description: As neutron-segdel-patched, on stable/2026.1.
    override-checkout: stable/2026.1

- job:
    name: neutron-segdel-stock-2026-1
    parent: neutron-segdel-stock
    description: As neutron-segdel-stock, on stable/2026.1.
    override-checkout: stable/2026.1

- job:
    name: neutron-segdel-patched-2025-2
    parent: neutron-segdel-patched
    description: As neutron-segdel-patched, on stable/2025.2.
    override-checkout: stable/2025.2

- job:
    name: neutron-segdel-stock-2025-2
    parent: neutron-segdel-stock
    description: As neutron-segdel-stock, on stable/2025.2.
    override-checkout: stable/2025.2

- job:
    name: neutron-segdel-patched-2025-1
    parent: neutron-segdel-patched
    description: As neutron-segdel-patched, on unmaintained/2025.1.
    override-checkout: unmaintained/2025.1

- job:
    name: neutron-segdel-stock-2025-1
    parent: neutron-segdel-stock
    description: As neutron-segdel-stock, on unmaintained/2025.1.
    override-checkout: unmaintained/2025.1
