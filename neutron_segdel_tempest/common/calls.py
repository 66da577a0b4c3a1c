"""Requests whose answer is the thing under test, whatever it is."""

from collections.abc import Callable
import dataclasses
import time
from typing import Any

from tempest.lib import exceptions
import urllib3

# The status of a request whose connection was lost or timed out.
_NO_ANSWER = 0
# Neutron's errors that are about the caller. To one who may not see a
# resource, policy answers with the plain 404.
_REFUSALS = ('HTTPForbidden', 'HTTPNotFound', 'NotAuthorized', 'OverQuota',
             'PolicyNotAuthorized')
_NO_REQUEST_ID = 'no request id'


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

    @property
    def is_conclusive(self) -> bool:
        """Whether Neutron judged the request, and not policy or a proxy."""
        if self.error_type:
            return (self.error_type not in _REFUSALS and
                    self.status not in (401, 403, 413))
        return 200 <= self.status < 300 or (
            self.status == 500 and self.request_id != _NO_REQUEST_ID)

    def overlaps(self, other: 'Call') -> bool:
        return self.started < other.ended and other.started < self.ended

    def __str__(self) -> str:
        if self.status == _NO_ANSWER:
            return f'{self.request} -> no answer: {self.message}'
        return (f'{self.request} [{self.request_id}] -> {self.status} '
                f'{self.error_type} {self.message}').rstrip()


def attempt(request: str, send: Callable[[], Any]) -> Call:
    """Send a request once. Any answer is a result, and so is none."""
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
    except (urllib3.exceptions.HTTPError, OSError) as exception:
        response, error = {'status': _NO_ANSWER}, {'message': str(exception)}
    return Call(request, int(response['status']),
                response.get('x-openstack-request-id', _NO_REQUEST_ID),
                started, time.monotonic(),
                error.get('type', ''), error.get('message', ''))


def request_id_of(error: BaseException) -> str:
    """Return the request id behind an error, which Tempest's message omits."""
    response = getattr(error.__cause__ or error, 'resp', None) or {}
    return str(response.get('x-openstack-request-id', ''))


def timeline(*calls: Call) -> str:
    """Format the calls in order, with each gap. An overlap is negative."""
    lines = []
    previous = None
    for call in sorted(calls, key=lambda call: call.started):
        if previous:
            gap = 1000 * (call.started - previous.ended)
            lines.append(f'  gap: {gap:.1f} ms')
        lines.append(str(call))
        previous = call
    return '\n'.join(lines)
