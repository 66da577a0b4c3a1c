"""The applier. It must run on a bare Python 3.6: no newer syntax here."""
