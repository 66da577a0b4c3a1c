---
# Thirds of about the same length. Left alone, stestr deals tests out by their
# number, and one worker may get nearly all of the labs. Three keep two cores
# busy, as a lab often waits for its agents.
- worker:
    - '^tests\.lab\.test_(histories|lifecycle|reports|backport)\.'
    - '^tests\.lab\.test_inside\..*(nova|ovn|heat|edited|unfixed)'
- worker:
    - '^tests\.lab\.test_prove\.'
    - '^tests\.lab\.test_inside\..*newest'
- worker:
    - '^(?!tests\.lab\.)'
    - '^tests\.lab\.test_inside\.(?!.*(nova|ovn|heat|edited|unfixed|newest))'
