---
# Otherwise a second branch here would limit these to changes on "main".
- pragma:
    implied-branch-matchers: false

- project-template:
    name: neutron-segdel-jobs
    description: |
      Goes red when the race of bug 1878632 comes back, on the branch of the
      change under test.
    check:
      jobs: &jobs
        - neutron-segdel-stock:
            # Not unmaintained/*, where stack.sh may refuse the job's node.
            branches: ^(master|stable/.+)$
            vars:
              devstack_localrc:
                # "stock" would revert a change that has the patch's commits.
                SEGDEL_NEUTRON_STATE: as-is
    gate:
      jobs: *jobs

- project-template:
    name: neutron-segdel-lab-jobs
    description: Goes red when the race comes back, and needs no DevStack.
    check:
      jobs:
        - neutron-segdel-lab
    gate:
      jobs:
        - neutron-segdel-lab
