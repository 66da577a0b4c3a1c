"""Neutron's API, which reports to Nova only while it holds the lock ~/turn.

Neutron's own Python runs this. Two notifiers then cannot lose each other's
writes, and a test that takes the lock decides when a batch goes.
"""

import pathlib
import traceback

from neutron.notifiers import batch_notifier
from neutron.wsgi import api
from oslo_concurrency import lockutils

application = api.application


@lockutils.synchronized('turn', external=True, lock_path=pathlib.Path.home())
def _notify(notifier):
    """Send each report alone, or one that fails may drop others."""
    while not notifier._pending_events.empty():
        try:
            notifier.callback([notifier._pending_events.get()])
        except Exception:
            traceback.print_exc()


batch_notifier.BatchNotifier._notify = _notify
