"""What a scenario tells the judge of its run, in one JSON attachment."""

from tempest.lib import exceptions

DETAIL = 'segdel-report'

# The values of the report's "failure".
BUG = 'bug'
BROKEN = 'broken'
ERROR = 'error'


class SegmentStillBound(AssertionError):
    """Bug 1878632: only DHCP ports were left, and the delete got 409."""


class Inconclusive(Exception):
    """The scenario could not set up what it is meant to test."""


def classify(error: BaseException) -> str:
    if isinstance(error, SegmentStillBound):
        return BUG
    # Tempest's HTTP errors are AssertionErrors too, but the requests that a
    # rule is about never raise them.
    if (isinstance(error, AssertionError) and
            not isinstance(error, exceptions.TempestException)):
        return BROKEN
    return ERROR
