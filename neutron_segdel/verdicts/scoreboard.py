"""Each scenario's outcome as it comes, and how many remain."""

from collections.abc import Callable
from collections.abc import Iterator
import contextlib
import sys

import rich.console
import rich.progress

from neutron_segdel.console import progress


@contextlib.contextmanager
def showing(total: int) -> Iterator[Callable[[str, str], None]]:
    """Yield what to call with a scenario and its outcome."""
    bar = rich.progress.Progress(
        rich.progress.BarColumn(), rich.progress.MofNCompleteColumn(),
        rich.progress.TimeElapsedColumn(),
        console=rich.console.Console(stderr=True), transient=True,
        refresh_per_second=1, redirect_stdout=False)
    task = bar.add_task('scenarios', total=total)

    def show(scenario: str, outcome: str) -> None:
        bar.advance(task)
        progress.say(f'{scenario}: {outcome} '
                     f'({bar.tasks[0].remaining:.0f} to go)')

    with bar if sys.stderr.isatty() else contextlib.nullcontext():
        yield show
