"""Let a history say which of Neutron's reports to Nova share a batch.

Stock drops the rest of a batch when one report fails. Left to its timer, one
network's failure would hit others by chance, and no two plays would agree.
"""

from neutron_segdel.lab import places
from neutron_segdel.lab.services import neutron
from tests.lab.histories import player

# Has a file for each notifier that has reports to send.
WAITING = places.ROOT / 'reports'
GO = places.ROOT / 'send-reports'
SHORTCUT = ('notifiers/batch_notifier.py', r'\Z', f"""
import os, pathlib
_TURN = threading.Lock()

def _send_when_told(notifier, mark):
    while not os.path.exists('{GO}'):
        time.sleep(0.02)
    try:
        while not notifier._pending_events.empty():
            with _TURN:
                notifier._notify()
    finally:
        mark.unlink()

def _queue_event(notifier, event):
    notifier._pending_events.put(event)
    mark = pathlib.Path('{WAITING}', '%s-%s' % (os.getpid(), id(notifier)))
    if not mark.exists():
        mark.touch()
        utils.spawn_n(_send_when_told, notifier, mark)

BatchNotifier.queue_event = _queue_event
""")


def send(lab):
    GO.touch()
    lab.wait_for(neutron.NAME, 'the reports to Nova',
                 lambda: not any(WAITING.iterdir()), 0.02)
    GO.unlink()


class Player(player.Player):
    """Plays one network at a time, and sends the reports after each step."""

    CLIENT_THREADS = 1

    def play_phase(self, phase):
        for network, history in zip(self.networks, self.batch, strict=True):
            for step in history.phases[phase]:
                self.take(network, step)
                if not network.holds_reports:
                    send(self.cloud.lab)
            network.send_reports()
            send(self.cloud.lab)

    def delete(self, network):
        for action in (network.delete_clients, network.delete):
            action()
            send(self.cloud.lab)

    def wait_for_rest(self):
        super().wait_for_rest()
        send(self.cloud.lab)
