"""What a run's results must be for its Neutron state, and what they mean."""

from collections.abc import Iterable
from collections.abc import Sequence
import textwrap

from neutron_segdel.console import errors
from neutron_segdel.patch import states
from neutron_segdel.verdicts import results as result_types
from neutron_segdel_tempest import catalog
from neutron_segdel_tempest.common import outcomes
from neutron_segdel_tempest.common import report

Results = Sequence[result_types.Result]

REQUIRED = {
    states.UNFIXED: {catalog.AUTO_DELETE: report.BUG},
    states.STOCK: dict.fromkeys(catalog.UPSTREAM_RULES, outcomes.HOLDS),
    states.AS_IS: dict.fromkeys(catalog.UPSTREAM_RULES, outcomes.HOLDS),
    states.PATCHED: dict.fromkeys(catalog.RULES, outcomes.HOLDS),
}


def _required(state: str, named: Sequence[str]) -> dict[str, str]:
    if state == states.AS_IS and named:
        return dict.fromkeys(named, outcomes.HOLDS)
    return REQUIRED[state]


def surprises(results: Results, state: str,
              named: Sequence[str] = ()) -> list[result_types.Result]:
    """Return the results that are not what this state requires."""
    def is_fine(result: result_types.Result) -> bool:
        if result.outcome == outcomes.NOT_APPLICABLE:
            return True
        if required := _required(state, named).get(result.rule):
            return result.outcome == required
        return result.outcome not in outcomes.UNTESTED

    return [result for result in results if not is_fine(result)]


def exit_status(results: Results, state: str,
                named: Sequence[str] = ()) -> int:
    # An unfixed Neutron that passes has broken no rule, and proved nothing.
    return worst(
        errors.BROKEN if result.outcome in outcomes.FINDINGS
        else errors.COULD_NOT_TELL
        for result in surprises(results, state, named))


def worst(statuses: Iterable[int]) -> int:
    return max(statuses, default=errors.HOLDS, key=(
        errors.HOLDS, errors.COULD_NOT_TELL, errors.BROKEN).index)


def by_rule(results: Results) -> dict[str, str]:
    return {rule: min(found, key=outcomes.rank)
            for rule in catalog.RULES
            if (found := [result.outcome for result in results
                          if result.rule == rule])}


def explain(results: Results, state: str, named: Sequence[str] = ()) -> str:
    """Describe each result that is not what this state requires."""
    paragraphs = []
    for result in surprises(results, state, named):
        wanted = _required(state, named).get(result.rule, 'a result')
        paragraphs.append(
            f'{result.scenario}: {result.outcome}, where {state} needs '
            f'"{wanted}"\n{textwrap.indent(result.message, "    ")}'.rstrip())
    return '\n'.join(paragraphs)


def not_applicable(results: Results) -> list[str]:
    """Return a line for each reason why some scenarios do not apply."""
    names: dict[str, list[str]] = {}
    for result in results:
        if result.outcome == outcomes.NOT_APPLICABLE:
            names.setdefault(result.message, []).append(result.scenario)
    return [f'{", ".join(scenarios)}: n/a, as {reason}'
            for reason, scenarios in names.items()]


def counts(results: Results) -> list[str]:
    lines = []
    raced = [result.counts for result in results if 'refused' in result.counts]
    if raced:
        lines.append(
            f'subnet, then segment: {sum(c["refused"] for c in raced)} of '
            f'{sum(c["rounds"] for c in raced)} rounds got 409 SegmentInUse')
    if logged := [c for c in raced if 'auto_deleted' in c]:
        lines.append(
            'subnet, then segment: the patch deleted the DHCP port in '
            f'{sum(c["auto_deleted"] for c in logged)} of '
            f'{sum(c["rounds"] for c in logged)} rounds')
    lines += not_applicable(results)
    for result in results:
        if result.outcome == outcomes.HOLDS and 'wins' in result.counts:
            wins = result.counts['wins']
            lines.append(
                f'{result.scenario}: {result.counts["rounds"]} rounds; in '
                f'flight together, the delete won {wins["delete"]} and lost '
                f'{wins["rival"]}')
    return lines
