"""Tables for people."""

from collections.abc import Sequence

import prettytable


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    layout = prettytable.PrettyTable(rows[0])
    layout.set_style(prettytable.TableStyle.MARKDOWN)
    layout.align = 'l'
    layout.add_rows([list(row) for row in rows[1:]])
    return layout.get_string()
