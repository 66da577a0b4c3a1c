"""Run a command from its arguments to its exit status. For Python 3.6 too."""

import argparse
from typing import Callable
from typing import List

from neutron_segdel.console import errors
from neutron_segdel.console import json_report


def run(parse: Callable[[List[str]], argparse.Namespace], argv: List[str],
        has_json: bool = True) -> int:
    """Parse the arguments, run the command, and return its exit status.

    Once it has set ``args.is_done``, a failure to report that gives status 0.
    """
    args = argparse.Namespace(bisect=False, is_done=False)

    def command(document: json_report.Document) -> int:
        vars(args).update(vars(parse(argv)), document=document)
        return int(args.run(args))

    def status_on_error() -> int:
        return errors.HOLDS if args.is_done else errors.could_not_tell(
            args.bisect)

    return errors.exit_status(
        lambda: json_report.around(command, argv if has_json else []),
        status_on_error)
