"""Hold the applier to its laws, on trees made from every release on PyPI."""

import argparse
import collections
import concurrent.futures
import functools
import subprocess
import sys

from packaging.version import Version

from tests.trees import laws


def published():
    said = subprocess.check_output(
        [sys.executable, '-m', 'pip', 'index', 'versions', '--pre',
         '--ignore-requires-python', 'neutron'], text=True)
    versions = said.partition('Available versions: ')[2].splitlines()[0]
    # Before 7, releases were named by their year.
    return sorted((each for each in versions.split(', ')
                   if 14 <= Version(each).major < 2000), key=Version)


def search(seeds, version):
    results = collections.Counter()
    for seed in seeds:
        try:
            results[laws.judge(version, seed)] += 1
        except laws.Broken as broken:
            results['broken'] += 1
            print(broken, flush=True)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('versions', metavar='VERSION', nargs='*')
    parser.add_argument('--seed', type=int, default=0, help='the first seed')
    parser.add_argument('--count', type=int, default=10,
                        help='trees for each release')
    args = parser.parse_args()
    versions = args.versions or published()
    with concurrent.futures.ProcessPoolExecutor() as pool:
        results = sum(pool.map(functools.partial(
            search, range(args.seed, args.seed + args.count)), versions),
            collections.Counter())
    print(f'{len(versions)} releases: {results["held"]} trees kept the laws, '
          f'{results["refused"]} were refused, {results["broken"]} broke one.')
    return bool(results['broken'])


if __name__ == '__main__':
    sys.exit(main())
