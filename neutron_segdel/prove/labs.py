"""Run the scenarios in one lab, and compare what several have given."""

import dataclasses
import pathlib
import re
import shutil
import sys
from typing import Any

from neutron_segdel.console import errors
from neutron_segdel.console import progress
from neutron_segdel.console import tables
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab import tracebacks
from neutron_segdel.lab.processes import launcher
from neutron_segdel.lab.services import neutron
from neutron_segdel.patch import states
from neutron_segdel.verdicts import results
from neutron_segdel.verdicts import runner
from neutron_segdel.verdicts import verdict
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import outcomes
from neutron_segdel_tempest.common import report

# What the patch logs.
AUTO_DELETE = re.compile(r'Auto-deleting port \S+ of segment ([\w-]+)')


@dataclasses.dataclass(frozen=True)
class Run:
    spec: specs.Spec
    results: verdict.Results
    # Why the lab ended before its scenarios did.
    error: str = ''

    @property
    def title(self) -> str:
        return f'{pathlib.Path(self.spec.title).name} {self.spec.state}'

    @property
    def exit_status(self) -> int:
        return verdict.worst([
            verdict.exit_status(self.results, self.spec.state,
                                _rules(self.spec)),
            errors.COULD_NOT_TELL if self.error else errors.HOLDS])

    def as_json(self) -> dict[str, Any]:
        return {'neutron': self.spec.title, 'state': self.spec.state,
                'with': self.spec.extras, 'exit_status': self.exit_status,
                'error': self.error, 'rules': verdict.by_rule(self.results),
                'scenarios': [dataclasses.asdict(r) for r in self.results]}


def _rules(spec: specs.Spec) -> list[str]:
    """Return the rules that --rule has named."""
    return list(filter(None, spec.tempest_options.get('rules', '').split(',')))


def count_auto_deletes(scenarios: verdict.Results, log: str) -> None:
    """Count the rounds in which the patch, not the agent, deleted the port."""
    emptied = set(AUTO_DELETE.findall(log))
    for scenario in scenarios:
        if 'refused' in scenario.counts:
            scenario.counts['auto_deleted'] = len(emptied.intersection(
                scenario.counts.get('deleted_segments', ())))


def _known_results(spec: specs.Spec, logs: pathlib.Path,
                   error: str) -> verdict.Results:
    if not (logs / runner.STREAM).exists():
        return [results.Result('the lab', rule, report.ERROR,
                               error or 'the scenarios did not start')
                for rule in _rules(spec) or catalog.RULES]
    found = results.read(logs / runner.STREAM, logs / runner.CONFIG)
    found += [results.Result('the lab', rule, outcomes.SKIPPED,
                             'no scenario of this rule can run in it')
              for rule in _rules(spec) if rule not in verdict.by_rule(found)]
    if spec.state == states.PATCHED:
        count_auto_deletes(found, ''.join(
            log.read_text(errors='replace')
            for log in logs.glob(f'{neutron.NAME}*.log')))
    return found


def _explain(done: Run, logs: pathlib.Path) -> str:
    """Say why a run has failed, with what Neutron has logged."""
    logged = tracebacks.Logs(done.spec, logs)
    state, rules = done.spec.state, _rules(done.spec)
    why = done.error or verdict.explain([
        dataclasses.replace(result, message='\n'.join(filter(None, [
            result.message, logged.of_requests(result.message)])))
        for result in verdict.surprises(done.results, state, rules)
    ], state, rules) + f'\nThe logs are kept in {logs}'
    others = logged.others()
    return f'{others}\n{why}' if others else why


def add_run(spec: specs.Spec, runs: list[Run]) -> None:
    """Run one lab, and add its results to ``runs`` however it ends."""
    logs = launcher.new_log_folder()
    progress.say(f'Neutron {spec.title} ({spec.state}): start, then test')
    error = 'interrupted'
    try:
        with progress.step(f'Neutron {spec.title} ({spec.state}) is tested'):
            launcher.run(
                spec, [sys.executable, '-m', runner.__name__, str(logs)], logs)
        error = ''
    except errors.SegdelError as failure:
        error = str(failure)
    finally:
        done = Run(spec, _known_results(spec, logs, error), error)
        runs.append(done)

    if done.exit_status:
        progress.say(_explain(done, logs))
    else:
        shutil.rmtree(logs)


def summary(runs: list[Run]) -> str:
    columns = [verdict.by_rule(done.results) for done in runs]
    table = tables.markdown([
        ['Rule', *(done.title for done in runs)],
        *([rule, *(column.get(rule, 'not checked') for column in columns)]
          for rule in catalog.RULES)])
    return '\n'.join([table, '', *(
        f'{done.title}, {line}'
        for done in runs for line in verdict.counts(done.results))])
