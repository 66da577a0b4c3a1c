"""Neutron's API, which sends a batch only while it holds the lock ~/turn.

Neutron's own Python runs this. Two notifiers then cannot lose each other's
writes, and a test that takes the lock decides when a batch goes.
"""

import pathlib

from neutron.notifiers import batch_notifier
from neutron.wsgi import api
from oslo_concurrency import lockutils

application = api.application
in_turn = lockutils.synchronized('turn', external=True,
                                 lock_path=pathlib.Path.home())
batch_notifier.BatchNotifier._notify = in_turn(
    batch_notifier.BatchNotifier._notify)
