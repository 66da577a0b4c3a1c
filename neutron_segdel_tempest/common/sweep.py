"""Make a segment delete and a rival request overlap, at changing offsets."""

from collections.abc import Callable
from concurrent import futures
import time

from neutron_segdel_tempest.common import calls

Request = Callable[[], calls.Call]
SIDES = ('delete', 'rival')


class Sweep:
    """Steers the offset towards the moment at which the winner changes.

    That is where a missing lock shows, and it moves with the cloud's load.
    The first two rounds run the requests in turn, to measure their latency.
    """

    def __init__(self, delete_can_lose: bool = True) -> None:
        # If not, it loses in that the rival still finds its segment.
        self._delete_can_lose = delete_can_lose
        self.rounds = 0
        # Only of rounds in which both requests were in flight.
        self.wins = dict.fromkeys(SIDES, 0)
        # Seconds from the start of the rival to the start of the delete.
        self.offset = 0.0
        self._latency: dict[str, float] = {}
        self._step = 0.0
        self._last_winner = ''

    def run(self, rival: Request,
            delete: Request) -> tuple[calls.Call, calls.Call]:
        """Play one round. Return the rival's call and the delete's."""
        if 'rival' not in self._latency:
            rival_call, delete_call = rival(), delete()
            self._latency['rival'] = rival_call.seconds
        elif 'delete' not in self._latency:
            delete_call, rival_call = delete(), rival()
            self._latency['delete'] = delete_call.seconds
            self.offset = (self._latency['rival'] - delete_call.seconds) / 2
            self._step = sum(self._latency.values()) / 4
        else:
            with futures.ThreadPoolExecutor(2) as pool:
                sent = [pool.submit(_after, -self.offset, rival),
                        pool.submit(_after, self.offset, delete)]
            rival_call, delete_call = (call.result() for call in sent)
            self._record(rival_call, delete_call)
        return rival_call, delete_call

    def _record(self, rival: calls.Call, delete: calls.Call) -> None:
        lost = (delete.status != 204 if self._delete_can_lose
                else rival.status < 300)
        winner = 'rival' if lost else 'delete'
        self.rounds += 1
        if rival.overlaps(delete):
            self.wins[winner] += 1

        span = sum(self._latency.values())
        self._step *= 1.5 if winner == self._last_winner else 0.5
        self._step = min(max(self._step, span / 40), span / 4)
        self._last_winner = winner
        # The winner starts later next time.
        self.offset += self._step if winner == 'delete' else -self._step
        self.offset = min(max(self.offset, -2 * span), 2 * span)


def _after(delay: float, request: Request) -> calls.Call:
    time.sleep(max(delay, 0))
    return request()
