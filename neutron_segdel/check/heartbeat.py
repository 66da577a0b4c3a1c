"""Tell a check that is running, on any machine, from one that was killed.

A run keeps an address scope, which nothing in Neutron acts on, and renames it
at each beat. No clock is compared with another.
"""

from collections.abc import Iterator
import contextlib
import itertools
import re
import threading
import time
from typing import Any

from neutron_segdel.check import leftovers
from neutron_segdel.cloud import login as logins
from neutron_segdel.console import errors
from neutron_segdel.console import progress

# Seconds.
INTERVAL = 2
PATIENCE = 10
_URI = '/address-scopes'


@contextlib.contextmanager
def beating(login: logins.Login, prefix: str) -> Iterator[None]:
    scope = login.api.create_resource(_URI, {'address_scope': {
        'name': f'{prefix}-beat-0', 'ip_version': 6}})['address_scope']
    is_over = threading.Event()

    def beat() -> None:
        for count in itertools.count(1):
            if is_over.wait(INTERVAL):
                return
            # The scenarios report a cloud that fails.
            with (contextlib.suppress(errors.SegdelError),
                  logins.plain_errors()):
                login.api.update_resource(f'{_URI}/{scope["id"]}', {
                    'address_scope': {'name': f'{prefix}-beat-{count}'}})

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        try:
            with logins.plain_errors():
                remove(login, scope)
        except errors.SegdelError as error:
            progress.say(f'left behind: address scope {scope["id"]} ({error})')


def remove(login: logins.Login, scope: dict[str, Any]) -> None:
    login.api.delete_resource(f'{_URI}/{scope["id"]}')


def _scopes(login: logins.Login) -> list[dict[str, Any]]:
    listed = login.api.list_resources(_URI, **login.project_filter)
    return [scope for scope in listed['address_scopes'] if re.fullmatch(
        rf'{leftovers.ANY_RUN}-beat-\d+', scope['name'] or '')]


def listen(login: logins.Login) -> tuple[set[str], list[dict[str, Any]]]:
    """Return the running checks' prefixes, and the dead ones' scopes."""
    first = last = _scopes(login)
    deadline = time.monotonic() + PATIENCE
    progress.on_terminal('listening for checks that are still running')
    while any(each in last for each in first) and time.monotonic() < deadline:
        time.sleep(1)
        last = _scopes(login)
    dead = [scope for scope in first if scope in last]
    return {scope['name'].partition('-beat-')[0] for scope in first + last
            if scope not in dead}, dead
