"""Inspect a Neutron tree, plan a change to it, and write that."""
