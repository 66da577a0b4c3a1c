"""A lab's namespaces and processes: their start, watch and restart."""
