"""The one way in which results merge: nothing later erases a finding."""

from neutron_segdel_tempest.common import report

HOLDS = 'holds'
SKIPPED = 'skipped'
MISSING = 'missing'
# The rule has no meaning on this cloud.
NOT_APPLICABLE = 'n/a'
FINDINGS = (report.BROKEN, report.BUG)
UNTESTED = (report.ERROR, SKIPPED, MISSING)
PRECEDENCE = (*FINDINGS, *UNTESTED, HOLDS, NOT_APPLICABLE)


def rank(outcome: str) -> int:
    """Of several outcomes, the one with the lowest rank stands."""
    return PRECEDENCE.index(outcome)
