"""Play the same histories on stock and on patched Neutron, and compare."""
