"""Neutron's API, which sends a batch only while it holds the lock ~/turn.

Neutron's own Python runs this. Two notifiers then cannot lose each other's
writes, and a test that takes the lock decides when a batch goes.
"""

import fcntl
import pathlib

from neutron.notifiers import batch_notifier
from neutron.wsgi import api

application = api.application
send = batch_notifier.BatchNotifier._notify


def send_in_turn(notifier):
    with (pathlib.Path.home() / 'turn').open('w') as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        send(notifier)


batch_notifier.BatchNotifier._notify = send_in_turn
