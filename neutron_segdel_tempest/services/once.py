"""A client that never repeats a request."""

from typing import Any

from tempest.lib.common import rest_client


class Client(rest_client.RestClient):
    """A second try of a segment delete succeeds, and so would hide the bug.

    Left alone, urllib3 repeats a request whose connection drops, and both it
    and Tempest repeat one whose answer has Retry-After.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        urlopen = self.http_obj.urlopen

        def open_once(*args: Any, retries: Any, **kwargs: Any) -> Any:
            return urlopen(*args, **kwargs, retries=retries.new(
                connect=0, read=0, other=0, respect_retry_after_header=False))

        self.http_obj.urlopen = open_once

    def is_absolute_limit(self, resp: Any, resp_body: Any) -> bool:
        return True
