"""Judge records. Stock's says what is right."""

from tests.lab.histories import history as histories
from tests.lab.histories import player


def facts(history, record):
    steps = [step for step in history.steps
             if not histories.is_cloud_step(step)]
    return {*record.good, *record.bad,
            *(f'refusal of {step}' for step, status
              in zip(steps, record.statuses, strict=False) if status >= 400)}


def unmet(history, record):
    seen = facts(history, record)
    return [fact for fact in history.expected
            if (fact.removeprefix('no ') in seen) == fact.startswith('no ')]


def can_compare(stock, patched):
    """Tell whether stock came to rest, and took each step that patched did."""
    return player.RESTLESS not in stock.bad and not any(
        theirs >= 400 > ours for theirs, ours
        in zip(stock.statuses, patched.statuses, strict=False))


def harms(history, stock, patched):
    """List the expectations that stock meets and patched does not."""
    if not can_compare(stock, patched):
        return []
    if player.RESTLESS in patched.bad:
        return [f'no {player.RESTLESS}']
    theirs, ours = facts(history, stock), facts(history, patched)
    lost, gained = theirs - ours, ours - theirs
    if _may_differ(history):
        lost &= set(stock.good)
        gained -= set(patched.good)
    return [*sorted(lost), *(f'no {fact}' for fact in sorted(gained))]


def where_stock_may_have_failed(history):
    """The beginnings at whose end a lease that stock lacks explains the harm.

    There are none unless stock code, run in the patch's place, can have done
    it. A stall is the only harm that the agent's next restart does not erase,
    and stock stalls only for a network that it tries to serve.
    """
    if 'agents stock' in history.steps and all(
            harm.startswith('no stall') for harm in history.expected):
        return [histories.History(history.steps, name=history.name)]
    return history.until_each_switch * history.ends_with_stock_code


def lacks_a_lease(stock, patched):
    return any(fact.startswith('lease ')
               for fact in set(patched.good) - set(stock.good))


def _may_differ(history):
    """Tell whether the network was routed, or had a segment deleted."""
    return any(verb in ('give-segment', 'delete-segment') or
               verb == 'add-subnet' and words[2] != '-'
               for verb, *words in map(str.split, history.steps))
