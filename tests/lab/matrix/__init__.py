"""Force each rival request against each step of a segment delete."""
