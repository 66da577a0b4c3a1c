"""Time "segdel prove", and show where its labs spend CPU time and memory.

Usage: python -m tools.bench.prove [--busy] [ARGUMENT OF PROVE...]

With --busy, a loop competes for each core.
"""

import collections
import contextlib
import os
import subprocess
import sys
import time

import psutil

from neutron_segdel.console import tables
from tools.bench import start
from tools.bench import usage

CPU_INTERVAL = 1
# Reading PSS takes enough CPU time to slow the run.
MEMORY_INTERVAL = 10
BUSY_LOOP = f'import os\nwhile os.getppid() == {os.getpid()}: pass'


def labs_of(pid: int) -> dict[int, list[psutil.Process]]:
    labs = {}
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            labs[child.pid] = child.children(recursive=True)
    return labs


def watch(prove: subprocess.Popen[bytes]) -> tuple[dict[str, float], float]:
    """Return all labs' CPU seconds, and the most memory that one had."""
    samples = collections.defaultdict(list)
    peak = memory_due = 0.0
    while prove.poll() is None:
        labs = labs_of(prove.pid)
        for lab, processes in labs.items():
            samples[lab].append(usage.cpu_seconds(processes))
        if time.monotonic() >= memory_due:
            memory_due = time.monotonic() + MEMORY_INTERVAL
            peak = max([peak, *map(usage.megabytes, labs.values())])
        time.sleep(CPU_INTERVAL)

    total: dict[str, float] = collections.defaultdict(float)
    for of_one_lab in samples.values():
        fullest = max(of_one_lab, key=lambda sample: sum(sample.values()))
        for name, seconds in fullest.items():
            total[name] += seconds
    return total, peak


def main(arguments: list[str]) -> int:
    if '--busy' in arguments:
        arguments.remove('--busy')
        for _ in os.sched_getaffinity(0):
            subprocess.Popen([sys.executable, '-c', BUSY_LOOP])
    started = time.perf_counter()
    with subprocess.Popen([start.SEGDEL, 'prove', *arguments]) as prove:
        cpu, peak = watch(prove)
    seconds = time.perf_counter() - started

    total = sum(cpu.values())
    print(tables.markdown([['Component', 'CPU seconds', 'Share'], *(
        [name, f'{cpu[name]:.0f}', f'{cpu[name] / total:.0%}']
        for name in sorted(cpu, key=lambda name: -cpu[name]))]))
    print(f'{seconds:.0f} s, and {total:.0f} CPU seconds. The largest lab '
          f'took {peak:.0f} MB.')
    return prove.returncode


if __name__ == '__main__':
    sys.exit(main(sys.argv[1:]))
