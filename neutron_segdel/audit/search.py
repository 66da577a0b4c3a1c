"""Look for each kind of damage, and drop the transient findings."""

from collections.abc import Collection
from collections.abc import Sequence
import time
import types

from neutron_segdel.audit import findings
from neutron_segdel.audit import view as views
from neutron_segdel.console import progress

# Seconds: for an agent to serve what has just changed, to replace a port, and
# for Neutron's workers to send Nova the batches that they still hold.
SET_UP_TIME = 60
REMAKE_TIME = 10
REPORT_TIME = 6
INTERVAL = 2
Kinds = Sequence[types.ModuleType]


def find(view: views.View, kinds: Kinds) -> list[findings.Finding]:
    return [finding for kind in kinds for finding in kind.find(view)]


def _again(first: views.View, kinds: Kinds, found: Collection[findings.Finding]
           ) -> tuple[views.View, list[findings.Finding]]:
    # By id alone, as a subnet's cause may change while it stays unserved.
    suspects = {each.id for each in found}
    view = views.View(first.login, first.hosts,
                      {each.network_id for each in found} - {''}, suspects)
    return view, [each for each in find(view, kinds) if each.id in suspects]


def confirm(first: views.View, kinds: Kinds,
            found: list[findings.Finding]) -> list[findings.Finding]:
    """Re-check the findings until the agents have had time to mend them."""
    started = time.monotonic()
    while found:
        view, found = _again(first, kinds, found)
        ages = [min(view.cloud.age(view.cloud.by_id[key])
                    for key in (each.id, each.network_id))
                for each in found if each.cure.may_pass]
        waited = time.monotonic() - started
        if not ages or waited > SET_UP_TIME or (
                waited > REMAKE_TIME and min(ages) > SET_UP_TIME):
            break
        if waited < INTERVAL:
            progress.on_terminal(f'waiting up to {SET_UP_TIME} s, as '
                                 f'{len(ages)} findings may be transient')
        time.sleep(INTERVAL)
    return found


def confirm_in_nova(first: views.View, kinds: Kinds,
                    found: list[findings.Finding]) -> list[findings.Finding]:
    """Re-check the findings once, and keep those that have not changed."""
    if not found:
        return []
    progress.on_terminal(f'waiting {REPORT_TIME} s for Neutron to tell Nova')
    time.sleep(REPORT_TIME)
    before = {(each.id, each.detail) for each in found}
    _, again = _again(first, kinds, found)
    same = {each.id for each in again if (each.id, each.detail) in before}
    first.not_read += [f'segment {each.id} in Nova, as it is changing'
                       for each in again if each.id not in same]
    return [each for each in again if each.id in same]
