---
# Thirds of about the same length. Left alone, stestr deals tests out by their
# number, and one worker may get nearly all of the labs. Three keep two cores
# busy, as a lab often waits for its agents.
- worker:
    - '^tests\.lab\.(test_prove\.|test_lifecycle\.|test_inside\..*(stock|galera|remedies|unfixed))'
    - '^tests\.lab\.test_reports\..*test_stock'
- worker:
    - '^tests\.lab\.test_reports\..*test_patched'
    - '^tests\.lab\.test_inside\.(?!.*(stock|galera|remedies|unfixed))'
    - '^tests\.lab\.test_histories\..*(part_of|audit)'
- worker:
    - '^(?!tests\.lab\.test_(prove|lifecycle|inside|reports)\.|.*HistoriesTest\.test_(part_of|audit))'
