"""Tables for people."""

from collections.abc import Sequence

import prettytable


def table(rows: Sequence[Sequence[str]]) -> str:
    """Markdown, with the first row as its header."""
    layout = prettytable.PrettyTable(rows[0])
    layout.set_style(prettytable.TableStyle.MARKDOWN)
    layout.align = 'l'
    layout.add_rows([list(row) for row in rows[1:]])
    return layout.get_string()
