"""Tables for people."""

from collections.abc import Sequence

import prettytable


def printable(text: str) -> str:
    """Escape control characters, which could drive the terminal."""
    return text if text.isprintable() else ''.join(
        letter if letter.isprintable()
        else letter.encode('unicode_escape').decode() for letter in text)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """Format a Markdown table, whose header is the first row."""
    layout = prettytable.PrettyTable(rows[0])
    layout.set_style(prettytable.TableStyle.MARKDOWN)
    layout.align = 'l'
    layout.add_rows([list(row) for row in rows[1:]])
    return layout.get_string()
