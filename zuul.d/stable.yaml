---
- job:
    name: neutron-segdel-patched-2026-1
    parent: neutron-segdel-patched
    override-checkout: stable/2026.1

- job:
    name: neutron-segdel-stock-2026-1
    parent: neutron-segdel-stock
    override-checkout: stable/2026.1

- job:
    name: neutron-segdel-patched-2025-2
    parent: neutron-segdel-patched
    override-checkout: stable/2025.2

- job:
    name: neutron-segdel-stock-2025-2
    parent: neutron-segdel-stock
    override-checkout: stable/2025.2

- job:
    name: neutron-segdel-patched-2025-1
    parent: neutron-segdel-patched
    override-checkout: stable/2025.1

- job:
    name: neutron-segdel-stock-2025-1
    parent: neutron-segdel-stock
    override-checkout: stable/2025.1
