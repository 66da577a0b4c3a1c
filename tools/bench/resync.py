"""What the patch adds to a DHCP agent's resync, as its networks grow.

Usage: python -m tools.bench.resync [NETWORKS...]

A stock and a patched agent resync by turns.
"""

from collections.abc import Callable
from collections.abc import Iterator
import contextlib
import json
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from typing import Any

from neutron_segdel.console import tables
from neutron_segdel.lab.sources import releases
from tools import patch_texts
from tools import pypi_trees

# Each size gets as many pairs of resyncs as make this many networks.
NETWORKS = 16000


@contextlib.contextmanager
def agent(text: str, networks: int) -> Iterator[Callable[[], Any]]:
    """Yield a function that has it resync, and returns what that took."""
    environment = releases.get(releases.NEWEST).environment
    environment.ensure()
    with tempfile.TemporaryDirectory(dir='/dev/shm') as scratch:
        root = pathlib.Path(scratch)
        shutil.copytree(pypi_trees.fetch(releases.NEWEST), root,
                        dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns('tests'))
        patch_texts.write(root, text)
        with subprocess.Popen(
                [environment.program('python'), '-Wignore',
                 pathlib.Path(__file__).with_name('resync_agent.py'),
                 root / 'state', str(networks)], env={'PYTHONPATH': scratch},
                text=True, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE) as process:
            def resync() -> Any:
                assert process.stdin and process.stdout
                print(file=process.stdin, flush=True)
                took = json.loads(process.stdout.readline())
                assert (took['served'], took['errors']) == (networks, 0), took
                return took

            yield resync


def main(counts: list[int]) -> None:
    rows = [['Networks', 'Pairs', 'Stock (s)', 'Patched (s)', 'Ratio']]
    for count in counts:
        with agent('stock', count) as stock, agent('patched', count) as ours:
            pairs = []
            for turn in range(max(NETWORKS // count, 2)):
                # Each goes first in turn, so that a drift favours neither.
                took = {side: side()['seconds'] for side in (
                    (stock, ours) if turn % 2 else (ours, stock))}
                pairs.append((took[stock], took[ours]))
        columns = [*zip(*pairs, strict=True),
                   [patched / theirs for theirs, patched in pairs]]
        rows.append([str(count), str(len(pairs)),
                     *(f'{statistics.median(each):.2f}' for each in columns)])
    print(tables.markdown(rows))
    print('The medians of CPU seconds, and of the ratio within a pair.')


if __name__ == '__main__':
    main([int(word) for word in sys.argv[1:]] or [1000, 4000])
