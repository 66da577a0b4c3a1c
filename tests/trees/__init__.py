"""Generated Neutron trees, on which the applier must keep its laws."""
