"""Open a shell, or run a command, in a lab that is running."""

import argparse
import contextlib
import dataclasses
import json
import os
import pathlib
import time

import psutil

from neutron_segdel.console import errors
from neutron_segdel.console import options
from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.processes import boot
from neutron_segdel.lab.processes import init
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.processes import supervisor
from neutron_segdel.lab.services import tempest

INTERVAL = 0.2


@dataclasses.dataclass(frozen=True)
class Running:
    # Of the "segdel" that started it.
    pid: int
    first_process: psutil.Process
    spec: specs.Spec
    logs: pathlib.Path

    def __str__(self) -> str:
        return (f'--lab {self.pid}: Neutron {self.spec.title} '
                f'({self.spec.state})')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--lab', metavar='PID', type=options.positive,
        help='where several run, the one that this "segdel" started')
    parser.add_argument('command', metavar='COMMAND', nargs='*',
                        help='what to run, after "--" (default: a shell)')


def running_labs() -> list[Running]:
    labs = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, ValueError):
            words = process.cmdline()
            # Only root's: we would run a program from another user's mounts.
            if (words[:1] == [launcher.UNSHARE[0]] and
                    words[-2:-1] == [init.__name__] and
                    not any(process.uids())):
                [first], request = process.children(), json.loads(words[-1])
                labs.append(Running(process.ppid(), first,
                                    specs.Spec(**request['spec']),
                                    pathlib.Path(request['logs'])))
    return labs


def choose(labs: list[Running], pid: int | None) -> Running:
    if not labs:
        raise errors.SegdelError('no lab is running; start one with "segdel '
                                 'lab" in another terminal')
    chosen = [lab for lab in labs if pid in (None, lab.pid)]
    if len(chosen) != 1:
        problem = (f'process {pid} has no lab' if pid and not chosen
                   else 'several labs are running')
        raise errors.SegdelError(f'{problem}; choose one:' + ''.join(
            f'\n  {lab}' for lab in labs))
    return chosen[0]


def wait_until_ready(lab: Running) -> None:
    socket = f'/proc/{lab.first_process.pid}/root{places.CONTROL_SOCKET}'
    deadline = time.monotonic() + supervisor.DEADLINE
    while not os.path.exists(socket):
        if not lab.first_process.is_running() or time.monotonic() > deadline:
            raise errors.SegdelError(
                'that lab has not got ready; see the terminal that started it')
        time.sleep(INTERVAL)


def run(args: argparse.Namespace) -> int:
    if places.CONTROL_SOCKET.exists():
        raise errors.SegdelError('this is inside a lab already')
    if os.geteuid() != 0:
        raise errors.SegdelError(
            "entering a lab's namespaces needs root; run this with sudo")
    lab = choose(running_labs(), args.lab)
    wait_until_ready(lab)
    os.execvpe('nsenter', [
        'nsenter', f'--target={lab.first_process.pid}', *launcher.NAMESPACES,
        'env', f'--chdir={tempest.WORKSPACE}',
        *(args.command or [os.environ.get('SHELL', 'bash')])],
        boot.command_environ(lab.logs))
