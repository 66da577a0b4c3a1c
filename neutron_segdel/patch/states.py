"""The names of a tree's states. Like the applier, this runs on Python 3.6."""

STOCK = 'stock'
PATCHED = 'patched'
UNFIXED = 'unfixed'
# What the applier can make of a tree.
MADE = (UNFIXED, STOCK, PATCHED)
# Only ever found by the applier, never asked for.
PARTIAL = 'partial'
OUTDATED = 'outdated'
# A lab that runs the files without asking the applier.
AS_IS = 'as-is'
RUNNABLE = (*MADE, AS_IS)
