"""Restart this lab's Neutron servers and agents on the tree's current files.

Run it inside a lab.
"""

import argparse
from collections.abc import Callable
import contextlib
import socket

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import places

DONE = 'done'


def listen() -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(places.CONTROL_SOCKET))
    listener.listen()
    listener.setblocking(False)
    return listener


def answer(listener: socket.socket, action: Callable[[], None]) -> None:
    """If "segdel restart" is waiting, do it and tell it how that went."""
    try:
        caller = listener.accept()[0]
    except BlockingIOError:
        return
    try:
        action()
        reply = DONE
    except errors.SegdelError as error:
        reply = str(error)
    with caller, contextlib.suppress(OSError):
        caller.sendall(reply.encode())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, as this command has no flags."""


def run(args: argparse.Namespace) -> int:
    with socket.socket(socket.AF_UNIX) as lab, progress.step('restarted'):
        if lab.connect_ex(str(places.CONTROL_SOCKET)):
            raise errors.SegdelError(
                'this is not inside a lab; run it in the shell of '
                '"segdel lab"')
        if (reply := lab.makefile().read()) != DONE:
            raise errors.SegdelError(reply or 'the lab has ended')
    return errors.HOLDS
