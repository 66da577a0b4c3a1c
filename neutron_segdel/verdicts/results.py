"""Read a Tempest run: one result for each scenario that it should have had."""

import dataclasses
import json
import pathlib
import re
import types
from typing import Any

from oslo_config import cfg
import subunit
import testtools

from neutron_segdel.console import errors
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest import config
from neutron_segdel_tempest.common import outcomes
from neutron_segdel_tempest.common import report

OUR_TEST = re.compile(r'neutron_segdel_tempest\.[\w.]+\.(test_\w+)(\[.*\])?')
OUR_CLASS = re.compile(r'\w+Class \(neutron_segdel_tempest\.[\w.]+\)')
# What the stream calls a failure in a class's set-up or clean-up.
CLASS_FIXTURE = 'class fixture'
# In place of a rule: an error that came after a scenario's finding.
_AFTERWARDS = 'afterwards'
_VERSION_1 = re.compile(rb'(time|test|tags|progress): ')


@dataclasses.dataclass(frozen=True)
class Result:
    scenario: str
    rule: str
    # outcomes.HOLDS, report.BUG, report.BROKEN, or one of outcomes.UNTESTED.
    outcome: str
    message: str = ''
    # What the scenario reported, such as rounds, refused and wins.
    counts: dict[str, Any] = dataclasses.field(default_factory=dict)


def expected_scenarios(tempest_conf: pathlib.Path) -> list[str]:
    return list(_expected(tempest_conf))


def _expected(tempest_conf: pathlib.Path) -> dict[str, Result | None]:
    """Map each scenario that should run to None, or to its "n/a" result."""
    conf = cfg.ConfigOpts()
    conf.register_opts(config.OPTIONS, config.GROUP.name)
    conf.register_opt(cfg.BoolOpt('ipv6', default=True),
                      'network-feature-enabled')
    try:
        conf([], default_config_files=[str(tempest_conf)],
             default_config_dirs=[])
        if unknown := set(conf.segdel.rules) - set(catalog.RULES):
            raise cfg.Error(f'[segdel] rules has the unknown {min(unknown)}')
        # Tempest's CONF spells a group's name with underscores.
        groups = types.SimpleNamespace(
            **{name.replace('-', '_'): conf[name] for name in conf})
        return {
            name: Result(name, scenario.rule, outcomes.NOT_APPLICABLE,
                         about.skip_reason)
            if (about := scenario.is_about) and not about.is_met(groups)
            else None
            for name, scenario in catalog.SCENARIOS.items()
            if not scenario.skip_reason(groups)}
    except (cfg.Error, UnicodeError, OSError) as error:
        raise errors.SegdelError(
            f'cannot use {tempest_conf}: {error}. Name the tempest.conf of '
            'the run') from error


def read(stream: pathlib.Path, tempest_conf: pathlib.Path) -> list[Result]:
    tests = _read_stream(stream)
    classes = [test for test in tests if OUR_CLASS.fullmatch(test['id'])]
    why_missing = _message(classes[0]) if classes else 'it is not in the run'
    found = [result for test in tests if (result := of_test(test))]

    expected = _expected(tempest_conf)
    # The configuration may not be the run's, so it never hides a failure.
    expected.update(
        (result.scenario, None) for result in found if result.outcome not in (
            outcomes.HOLDS, outcomes.SKIPPED, outcomes.NOT_APPLICABLE))
    results = []
    for name, foregone in expected.items():
        # A stream may have a test more than once.
        results.append(min(
            (result for result in found if result.scenario == name),
            key=lambda result: outcomes.rank(result.outcome),
            default=foregone or Result(name, catalog.SCENARIOS[name].rule,
                                       outcomes.MISSING, why_missing)))
    results += [Result(f'after {result.scenario}', _AFTERWARDS, report.ERROR,
                       result.counts.pop('later_error'))
                for result in results if 'later_error' in result.counts]
    if all(result.outcome != outcomes.MISSING for result in results):
        results += [Result(test['id'], CLASS_FIXTURE, report.ERROR,
                           _message(test))
                    for test in classes
                    if test['status'] not in ('success', 'skip')]
    if any(test['id'] == 'subunit.parser' for test in tests):
        results.append(Result('the stream', CLASS_FIXTURE, report.ERROR,
                              f'{stream} is damaged or cut short'))
    return results


def _read_stream(stream: pathlib.Path) -> list[dict[str, Any]]:
    tests: list[Any] = []
    collector = testtools.StreamToDict(tests.append)
    try:
        with stream.open('rb') as file:
            _require_version_2(stream, file.peek(1))
            collector.startTestRun()
            subunit.ByteStreamToStreamResult(
                file, non_subunit_name='stdout').run(collector)
            collector.stopTestRun()
    except OSError as error:
        raise errors.SegdelError(
            f'cannot read {stream}: {error.strerror}. Make it with '
            '"stestr last --subunit"') from error
    # Some runners list their tests before they run them.
    return [test for test in tests if test['status'] != 'exists']


def _require_version_2(stream: pathlib.Path, beginning: bytes) -> None:
    if _VERSION_1.match(beginning):
        raise errors.SegdelError(
            f'{stream} is a subunit v1 stream, as stestr stores them. Make a '
            'v2 stream with "stestr last --subunit", or "subunit-1to2"')
    if beginning and subunit.v2.SIGNATURE not in beginning:
        raise errors.SegdelError(
            f'{stream} is not a subunit stream. Make one with "stestr last '
            '--subunit"')


def of_test(test: Any) -> Result | None:
    """Convert one of StreamToDict's tests, if it is one of our scenarios."""
    match = OUR_TEST.fullmatch(test['id'])
    if not match or match[1] not in catalog.SCENARIOS:
        return None
    name, rule = match[1], catalog.SCENARIOS[match[1]].rule
    detail = test['details'].get(report.DETAIL)
    counts = json.loads(b''.join(detail.iter_bytes())) if detail else {}
    failure = counts.pop('failure', report.ERROR)
    message = counts.pop('message', None) or _message(test)
    if test['status'] == 'success':
        return Result(name, rule, outcomes.HOLDS, '', counts)
    skip = (outcomes.NOT_APPLICABLE if counts.pop('n/a', False)
            else outcomes.SKIPPED)
    outcome = skip if test['status'] == 'skip' else failure
    return Result(name, rule, outcome, message, counts)


def _message(test: dict[str, Any]) -> str:
    for name in ('reason', 'traceback'):
        if name in test['details']:
            return str(test['details'][name].as_text().strip())
    if test['status'] == 'inprogress':
        return 'interrupted'
    return f'its status is {test["status"]}'
