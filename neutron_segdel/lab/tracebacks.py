"""What Neutron's logs say of a failed request."""

from collections.abc import Iterator
import dataclasses
import functools
import pathlib
import re

from neutron_segdel.lab import places
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.patch import states

REQUEST_ID = re.compile(r'req-[0-9a-f-]{36}')
# Of Neutron's own, nearest to the error. The rest is mostly middleware.
FRAMES = 4
# Of those that belong to no failed request.
OTHERS = 3
START = 'Traceback (most recent call last):'
_CAUSED = 'The above exception was the direct cause'
_COLOUR = re.compile(r'\x1b\[[\d;]*m')
_PREFIX = re.compile(r'[\d-]{10} [\d:.]+ \d+ (\w+) \S+ ?')
_CONTEXT = re.compile(r'\[(-|[^]]*req-[^]]*)\] ')
_FRAME = re.compile(r'  File "(.*)", line \d+.*\n(?:    .*\n)*')


@dataclasses.dataclass
class Entry:
    """One error in a log."""

    log: str
    request_id: str = ''
    text: str = ''


def _entries(log: pathlib.Path) -> Iterator[Entry]:
    entry = None
    for line in _COLOUR.sub('', log.read_text(errors='replace')).splitlines():
        prefix = _PREFIX.match(line)
        text = line[prefix.end():] if prefix else line
        if context := prefix and _CONTEXT.match(text):
            text, entry = text[context.end():], None
            if prefix[1] in ('ERROR', 'CRITICAL'):
                request = REQUEST_ID.search(context[0])
                yield (entry := Entry(log.name, request[0] if request else ''))
        elif line == START and not entry:
            # Python itself printed it, for a thread or for an import.
            yield (entry := Entry(log.name))
        if entry:
            entry.text += f'{text}\n'


class Logs:
    def __init__(self, spec: specs.Spec, folder: pathlib.Path) -> None:
        self._spec = spec
        self._entries = [entry for log in sorted(folder.glob('*neutron*.log'))
                         for entry in _entries(log)]
        self._shown: set[str] = set()

    @functools.cached_property
    def _root(self) -> pathlib.Path:
        """Find the tree only on use, as a lab that failed may have none."""
        return sources.of(self._spec).root

    def of_requests(self, message: str) -> str:
        """Format the errors of the requests whose ids are in ``message``."""
        wanted = set(REQUEST_ID.findall(message))
        return '\n'.join(self._describe(
            [entry for entry in self._entries if entry.request_id in wanted],
            set()))

    def others(self) -> str:
        """Format the first tracebacks that belong to no failed request."""
        return '\n'.join(self._describe(
            [entry for entry in self._entries if START in entry.text],
            set(self._shown))[:OTHERS])

    def _describe(self, entries: list[Entry], seen: set[str]) -> list[str]:
        """Format each error once, though each layer logs it again."""
        described = []
        for entry in entries:
            headline = '' if entry.text.startswith(START) else (
                entry.text.partition('\n')[0])
            # The first of a chain of causes is where it went wrong.
            last = entry.text.partition(_CAUSED)[0].rpartition(f'{START}\n')[2]
            frames = list(_FRAME.finditer(last))
            cause = frames[-1][0] if frames else headline
            if cause not in seen:
                seen.add(cause)
                self._shown.add(cause)
                described.append(
                    f'In {entry.log}: {headline}'.rstrip() +
                    (f'\n{self._shorten(last, frames)}' if frames else ''))
        return described

    def _shorten(self, traceback: str, frames: list[re.Match[str]]) -> str:
        neutron = re.compile('|'.join(f'{re.escape(str(path))}/(?=neutron/)'
                                      for path in (self._root, places.TREE)))
        own = [frame for frame in frames[:-1]
               if neutron.match(frame[1])][-FRAMES:]
        text = ''.join([
            f'{START}\n', '  ...\n' * (len(frames) > len(own) + 1),
            *(frame[0] for frame in (*own, frames[-1])),
            traceback[frames[-1].end():].partition('\n')[0]])
        # In any other state, the lines are not those of the user's files.
        is_own = self._spec.tree and self._spec.state == states.AS_IS
        return neutron.sub(lambda _: f'{self._root}/' if is_own else '', text)
