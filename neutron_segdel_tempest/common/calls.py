"""Requests whose answer is the thing under test, whatever it is."""

from collections.abc import Callable
import dataclasses
import time
from typing import Any

from tempest.lib import exceptions


@dataclasses.dataclass(frozen=True)
class Call:
    request: str
    status: int
    request_id: str
    started: float
    ended: float
    error_type: str = ''
    message: str = ''

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    @property
    def is_segment_in_use(self) -> bool:
        return (self.status, self.error_type) == (409, 'SegmentInUse')

    def overlaps(self, other: 'Call') -> bool:
        return self.started < other.ended and other.started < self.ended

    def __str__(self) -> str:
        return (f'{self.request} [{self.request_id}] -> {self.status} '
                f'{self.error_type} {self.message}').rstrip()


def attempt(request: str, send: Callable[[], Any]) -> Call:
    """Send a request once. An HTTP error is a result, not an exception."""
    error: dict[str, str] = {}
    started = time.monotonic()
    try:
        response = send().response
    except exceptions.RestClientException as exception:
        if not hasattr(exception, 'resp'):
            raise
        response = exception.resp
        body = exception.resp_body
        error = body if isinstance(body, dict) else {'message': str(body)}
    return Call(request, int(response['status']),
                response.get('x-openstack-request-id', 'no request id'),
                started, time.monotonic(),
                error.get('type', ''), error.get('message', ''))


def timeline(*calls: Call) -> str:
    """The calls in order, with the gap before each. Overlap is negative."""
    lines = []
    previous = None
    for call in sorted(calls, key=lambda call: call.started):
        if previous:
            gap = 1000 * (call.started - previous.ended)
            lines.append(f'  gap: {gap:.1f} ms')
        lines.append(str(call))
        previous = call
    return '\n'.join(lines)
