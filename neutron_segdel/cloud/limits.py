"""Bound the time and the size of each answer, as a whole.

A socket's timeout starts anew with every byte that arrives.
"""

from concurrent import futures
import threading
from typing import Any
from urllib import parse

from requests import adapters

MEGABYTES = 256


class Bounded(adapters.BaseAdapter):
    def __init__(self, inner: adapters.BaseAdapter, seconds: float) -> None:
        super().__init__()
        self._inner, self._seconds = inner, seconds

    def send(self, request: Any, *args: Any, **options: Any) -> Any:
        what = f'{request.method} {parse.urlsplit(request.url).path}'
        answer: futures.Future[Any] = futures.Future()

        def exchange() -> None:
            try:
                response = self._inner.send(request, *args, **options)
                response._content = _body(response, what, answer)
                answer.set_result(response)
            except Exception as error:
                if not answer.cancelled():
                    answer.set_exception(error)

        # Nothing can interrupt its read, so it must not hold up the exit.
        threading.Thread(target=exchange, daemon=True).start()
        if not futures.wait([answer], self._seconds).done and answer.cancel():
            raise OSError(f'{what} timed out, at the limit of '
                          f'{self._seconds:g} s; --timeout sets that')
        return answer.result()

    def close(self) -> None:
        self._inner.close()


def _body(response: Any, what: str, answer: futures.Future[Any]) -> bytes:
    body = bytearray()
    for chunk in response.iter_content(1 << 20):
        body += chunk
        if len(body) > MEGABYTES << 20 or answer.cancelled():
            response.close()
            raise OSError(f'the answer to {what} is longer than the limit of '
                          f'{MEGABYTES} MB; check the endpoint, and any proxy')
    return bytes(body)
