"""Read the queue and the archive. This knows of no Neutron tree."""
