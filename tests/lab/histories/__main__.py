"""Compare a text of the patch with stock Neutron, over generated histories.

Prints each history in which it is worse, and then exits 1. Saved to a FILE,
that is a test: it is played on the text alone, and its expectations checked.
A FILE that expects nothing is compared with stock.

With "--with audit", the histories' leases judge the audit instead.
"""

import argparse
import collections
import os
import pathlib
import shutil
import sys

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.processes import boot
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.sources import metadata
from neutron_segdel.lab.sources import releases
from neutron_segdel.lab.sources import resolver
from neutron_segdel.lab.sources.releases import NEWEST
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import inspection
from neutron_segdel.verdicts import verdict
from tests import base
from tests.lab.histories import agents
from tests.lab.histories import audits
from tests.lab.histories import generator
from tests.lab.histories import history as histories
from tests.lab.histories import nova
from tests.lab.histories import ovn
from tests.lab.histories import search as searches
from tools import patch_texts
from tools import pypi_trees

CLOUDS = {'agents': agents.Cloud, 'nova': nova.Cloud, 'ovn': ovn.Cloud,
          'audit': audits.Cloud}
# Of the generated histories. With fewer, finding no harm means little.
LEAST_COMPARED = 0.8
LEAST_WORKING = 0.25


def parse_arguments(words):
    parser = argparse.ArgumentParser(f'python -m {__package__}',
                                     description=__doc__)
    parser.add_argument('files', metavar='FILE', nargs='*', type=pathlib.Path)
    parser.add_argument('--neutron', choices=('24.2.2', '25.2.3', NEWEST),
                        default=NEWEST)
    parser.add_argument('--with', dest='backend', choices=CLOUDS,
                        default='agents')
    parser.add_argument('--text', choices=patch_texts.ALL, default='patched')
    part = parser.add_mutually_exclusive_group()
    part.add_argument('--commit', metavar='NAME', action='append', default=[],
                      help='play only that commit, with those that it needs')
    part.add_argument('--each-set', metavar='TOPIC', choices=topics.ALL,
                      help="play each set that export gives of today's topic")
    parser.add_argument('--audit', metavar='CHECKOUT',
                        help="judge that checkout's audit, and not this one's")
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--count', type=int,
                        help='of histories; default: 250, or none with a FILE')
    parser.add_argument('--shrink', action='store_true',
                        help='also shrink each history that it prints')
    parser.add_argument('--records', metavar='DIR', type=pathlib.Path,
                        help="keep stock's records there, for the next run")
    args = parser.parse_args(words)
    if args.count is None:
        args.count = 0 if args.files else 250
    try:
        args.tests = [histories.History.parse(path.read_text(), path.name)
                      for path in args.files]
    except OSError as error:
        parser.error(f'cannot read {error.filename}: {error.strerror}')
    return args


def texts_to_play(args):
    of = inspection.of(pypi_trees.fetch(args.neutron)).range
    if not args.each_set:
        text = f'{args.text}:{",".join(args.commit)}'.removesuffix(':')
        patch_texts.commits(of, text)
        return [text]
    if not (texts := patch_texts.every_set(of, args.each_set)):
        raise errors.SegdelError(
            f'the topic {args.each_set} is not for Neutron {args.neutron}')
    return texts


def judge_audit(cloud, args):
    counts = collections.Counter()
    for history in audits.misjudged(
            cloud, args.text,
            [*args.tests, *generator.generate(args.seed, args.count, 'audit')],
            args.audit, counts):
        print(history, end='\n\n', flush=True)
    print(*(f'# {count} {what}' for what, count in counts.items()), sep='\n')
    return int(bool(counts['misjudged']))


def work(cloud, args):
    if args.backend == 'audit':
        return judge_audit(cloud, args)
    records = args.records or cloud.lab.logs / 'records'
    records.mkdir(parents=True, exist_ok=True)
    return verdict.worst([judge(searches.Search(cloud, text, records), args)
                          for text in texts_to_play(args)])


def judge(search, args):
    print(f'# {search.text}', flush=True)
    for history in search.failures(
            [test for test in args.tests if test.expected]):
        print(history, end='\n\n', flush=True)
        if args.shrink:
            print(searches.shrink(history, search.still_harmful), end='\n\n')
    for history in search.explore([
            *(test for test in args.tests if not test.expected),
            *generator.generate(args.seed, args.count, args.backend)]):
        if args.shrink:
            history = searches.shrink(history, search.still_harmful)
        print(history, end='\n\n', flush=True)
    counts = search.counts
    print(*(f'# {count} {what}' for what, count in counts.items()),
          sep='\n', flush=True)
    if (counts['compared'] < int(LEAST_COMPARED * args.count) or
            counts['worked on stock'] < int(LEAST_WORKING * args.count)):
        progress.say('too few histories could be compared, or worked on stock')
        return (errors.BROKEN if counts['worse than stock'] else
                errors.COULD_NOT_TELL)
    return int(bool(counts['failed'] or counts['worse than stock']))


def run(spec, command, logs):
    """Inside the namespaces. ``command`` starts with the caller's folder."""
    os.chdir(command[0])
    os.environ['PATH'] += f':{places.SYSTEM_PATH}'
    args = parse_arguments(command[1:])
    cloud = CLOUDS[args.backend](spec, logs)
    boot.run_lab(cloud.lab, lambda: work(cloud, args))


def lab_spec(version, extras):
    if version in releases.RELEASES:
        return specs.Spec(version, 'stock', extras)
    tree = pypi_trees.fetch(version)
    environment = resolver.environment(metadata.read(tree), '')
    environment.ensure()
    return specs.Spec(state='stock', extras=extras, tree=str(tree),
                      venv=str(environment.path))


def main():
    args = parse_arguments(sys.argv[1:])
    # A bad name is refused before a lab starts.
    texts_to_play(args)
    spec = lab_spec(args.neutron, CLOUDS[args.backend].EXTRAS)
    launcher.check(spec)
    logs = launcher.new_log_folder()
    os.environ['PYTHONPATH'] = str(base.CHECKOUT)
    progress.say(f'the records and the logs are in {logs}')
    status = launcher.run(spec, [os.getcwd(), *sys.argv[1:]], logs,
                          f'{__package__}.__main__')
    if not status:
        shutil.rmtree(logs)
    return status


if __name__ == '__main__':
    sys.exit(errors.exit_status(main))
