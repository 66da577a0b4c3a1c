"""The Neutron that a lab runs: its features, locks and environment."""
