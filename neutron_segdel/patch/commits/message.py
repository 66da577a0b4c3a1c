"""A commit's message, and the trailers that end it."""

import inspect
import re
from typing import Dict
from typing import List
from typing import Tuple

# Any other trailer is for the queue and its bug reports alone.
_FOR_UPSTREAM = ('Related-Bug',)
_FIELD = re.compile(r'^([A-Z][\w-]*):(.*(?:\n .*)*)', re.MULTILINE)


def fields(paragraph: str) -> Dict[str, str]:
    """Parse trailers. An indented line continues the one before it."""
    return {name: inspect.cleandoc(value)
            for name, value in _FIELD.findall(paragraph)}


def split(message: str) -> Tuple[str, Dict[str, str]]:
    text, _, last = message.rstrip().rpartition('\n\n')
    if text and _FIELD.match(last):
        return text, fields(last)
    return message.rstrip(), {}


def names(message: str, trailer: str) -> List[str]:
    return re.findall(r'[\w-]+', split(message)[1].get(trailer, ''))


def for_upstream(message: str, added: Dict[str, str]) -> str:
    text, trailers = split(message)
    kept = {name: value for name, value in trailers.items()
            if name in _FOR_UPSTREAM and value not in added.values()}
    return f'{text}\n\n' + ''.join(
        f'{name}: {value}\n' for name, value in {**kept, **added}.items())
