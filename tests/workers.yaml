---
# Thirds of about the same length. Left alone, stestr deals tests out by their
# number, and one worker may get nearly all of the labs. Three keep two cores
# busy, as a lab often waits for its agents.
- worker:
    - '^tests\.(devstack\.test_(plugin|ovn)|lab\.test_(histories|backport))\.'
    - '^tests\.lab\.test_inside\..*(nova|ovn|heat|edited|unfixed|galera)'
- worker:
    - '^tests\.(devstack\.(?!test_(plugin|ovn)\.)|lab\.test_prove\.)'
    - '^tests\.lab\.test_inside\..*(newest|lowest)'
- worker:
    - '^(?!tests\.(devstack|lab\.test_(histories|backport|prove|inside))\.)'
    - '^tests\.lab\.test_inside\.(?!.*(nova|ovn|heat|edited|unfixed|newest|galera|lowest))'
