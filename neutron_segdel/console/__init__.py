"""What every command shares. The applier imports this on Python 3.6."""
