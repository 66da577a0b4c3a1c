"""The one way in which results merge: nothing later erases a finding."""

from neutron_segdel_tempest.common import report

HOLDS = 'holds'
SKIPPED = 'skipped'
MISSING = 'missing'
FINDINGS = (report.BROKEN, report.BUG)
UNTESTED = (report.ERROR, SKIPPED, MISSING)
PRECEDENCE = (*FINDINGS, *UNTESTED, HOLDS)


def rank(outcome: str) -> int:
    """Of several outcomes, the one with the lowest rank stands."""
    return PRECEDENCE.index(outcome)
