"""Start a lab from the host, and see that it ends."""

from collections.abc import Sequence
import dataclasses
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time

from neutron_segdel.console import errors
from neutron_segdel.lab import cache
from neutron_segdel.lab import places
from neutron_segdel.lab import services
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import user_settings
from neutron_segdel.lab.services import tree
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.patch import states

LOG_LIFETIME = 7 * 24 * 3600
NAMESPACES = ('--net', '--mount', '--uts', '--ipc', '--pid')
UNSHARE = ('unshare', *NAMESPACES, '--fork', '--mount-proc')


def check(spec: specs.Spec) -> None:
    """Refuse, before anything is installed, a lab that cannot start."""
    chosen = services.select(spec)
    if spec.tree and spec.state != states.AS_IS:
        tree.plan(sources.of(spec).root, spec)
    user_settings.check(spec.configs)
    if os.geteuid() != 0:
        raise errors.SegdelError(
            'a lab needs root to make its namespaces; run this with sudo')
    packages = {
        package for service in chosen
        for program, package in service.programs.items()
        if not shutil.which(program, path=places.SYSTEM_PATH)}
    if not shutil.which(UNSHARE[0]):
        packages.add('util-linux')
    if packages:
        raise errors.SegdelError(
            f'a lab needs the packages {", ".join(sorted(packages))}; '
            'install them, or run tools/segdel from a checkout, which does')
    probe = subprocess.run([*UNSHARE, 'true'], capture_output=True, text=True)
    if probe.returncode:
        raise errors.SegdelError(
            f'cannot make namespaces ({probe.stderr.strip()}); use a virtual '
            'machine or a privileged container')
    sources.of(spec).require_python()
    for service in chosen:
        if service.environment:
            service.environment.require_python()


def new_log_folder() -> pathlib.Path:
    parent = cache.folder('logs')
    for old in parent.iterdir():
        try:
            if old.stat().st_mtime < time.time() - LOG_LIFETIME:
                shutil.rmtree(old)
        except OSError:
            continue  # Another lab got there first.
    return pathlib.Path(tempfile.mkdtemp(
        prefix=time.strftime('%Y%m%d-%H%M%S-'), dir=parent))


def run(spec: specs.Spec, command: Sequence[str], logs: pathlib.Path,
        boot: str = 'neutron_segdel.lab.processes.boot') -> int:
    """Return the exit status of ``command``, run in a new lab.

    ``boot`` is the module whose ``run`` is called inside the namespaces.
    """
    sources.of(spec).ensure()
    for service in services.select(spec):
        if service.environment:
            service.environment.ensure()

    # The lab's first process exits when this pipe closes, even if that is by
    # our SIGKILL, and the kernel then ends every other process in the lab.
    lifeline, held_end = os.pipe()
    request = {'spec': dataclasses.asdict(spec), 'command': list(command),
               'logs': str(logs), 'lifeline': lifeline, 'boot': boot}
    lab = subprocess.Popen(
        [*UNSHARE, sys.executable, '-m', 'neutron_segdel.lab.processes.init',
         json.dumps(request)], pass_fds=[lifeline], cwd='/')
    os.close(lifeline)
    try:
        lab.wait()
    finally:
        os.close(held_end)
        lab.wait()

    try:
        outcome = json.loads((logs / specs.OUTCOME_FILE).read_text())
    except FileNotFoundError:
        outcome = {'error': 'the lab ended unexpectedly'}
    if 'error' in outcome:
        raise errors.SegdelError(
            f'{outcome["error"]}\nThe logs are kept in {logs}')
    return int(outcome['status'])
