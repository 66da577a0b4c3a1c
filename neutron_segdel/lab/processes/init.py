"""The first process in a lab's namespaces."""

import importlib
import json
import os
import pathlib
import signal
import sys
import threading
from typing import NoReturn


def reap_until_exit(child: int, lifeline: int) -> NoReturn:
    """Collect orphans until ``child`` exits or the launcher is gone."""
    def watch_lifeline() -> None:
        os.read(lifeline, 1)
        os._exit(0)

    threading.Thread(target=watch_lifeline, daemon=True).start()
    while os.wait()[0] != child:
        pass
    os._exit(0)


def main() -> NoReturn:
    request = json.loads(sys.argv[1])
    # The launcher acts on Ctrl-C. Unlike SIG_IGN, a handler is not passed on
    # to the user's command.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if child := os.fork():
        reap_until_exit(child, request['lifeline'])

    os.close(request['lifeline'])
    # Imported after the fork, to keep the reaper small.
    from neutron_segdel.lab import spec

    boot = importlib.import_module(
        request.get('boot', 'neutron_segdel.lab.processes.boot'))
    boot.run(spec.Spec(**request['spec']), request['command'],
             pathlib.Path(request['logs']))
    # Threads may still be waiting for a service that will never start.
    os._exit(0)


if __name__ == '__main__':
    main()
