---
# Two halves of about the same length. Left alone, stestr deals tests out by
# their number, and one core may get nearly all of the labs.
- worker:
    - '^tests\.lab\.test_inside\.(?!.*test_audit)'
    - '^tests\.lab\.test_histories\.'
- worker:
    - '^(?!tests\.lab\.test_(inside|histories)\.)'
    - '^tests\.lab\.test_inside\..*test_audit'
