"""How often one round of an overlap finds the fault on an unpatched Neutron.

Usage: python -m tools.bench.overlap_odds VERSION RUNS [SCENARIO...]

Each run starts its sweep afresh, and ends at the round that finds the fault.
"""

import math
import pathlib
import subprocess
import sys

from neutron_segdel.console import tables
from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import suite
from neutron_segdel_tempest.common import report
from tools.bench import start

CONFIG = pathlib.Path('etc/tempest.conf')
STREAM = pathlib.Path('odds.subunit')


def rounds_to_find(name: str) -> int:
    STREAM.write_bytes(b'')
    suite.play([test for test in suite.load(CONFIG)
                if test._testMethodName == name], STREAM, lambda *_: None)
    [result] = [result for result in results.read(STREAM, CONFIG)
                if result.scenario == name]
    if result.outcome != report.BROKEN:
        raise SystemExit(f'{name}: {result.outcome} {result.message}')
    return int(result.counts.get('rounds', 0)) + 1


def measure(runs: int, names: list[str]) -> None:
    with CONFIG.open('a') as config:
        config.write('[segdel]\nstrict = true\noverlap_rounds = 1000\n')
    rows = [['Scenario', 'Runs', 'Rounds', 'Longest run', 'Odds of a round',
             'Rounds for 99%']]
    for name in names or [test._testMethodName for test in suite.load(CONFIG)
                          if 'OverlapTest' in test.id()]:
        lengths = [rounds_to_find(name) for _ in range(runs)]
        odds = runs / sum(lengths)
        needed = math.ceil(math.log(0.01, 1 - odds)) if odds < 1 else 1
        rows.append([name, str(runs), str(sum(lengths)), str(max(lengths)),
                     f'{odds:.2f}', str(needed)])
        print(name, *lengths, file=sys.stderr)
    print(tables.markdown(rows))


if __name__ == '__main__':
    if sys.argv[1] == '--inside':
        measure(int(sys.argv[2]), sys.argv[3:])
    else:
        sys.exit(subprocess.call(start.in_lab(
            ['--neutron', sys.argv[1], '--state=stock'], __file__,
            *sys.argv[2:])))
