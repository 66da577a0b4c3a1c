"""The commits by name: what each mends, and for which releases."""

import difflib
from typing import Any
from typing import Dict
from typing import List
from typing import Optional

from neutron_segdel.console import errors
from neutron_segdel.patch.commits import message
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import inspection


def newest() -> Dict[str, series.Commit]:
    """Return each commit in its newest backport, which has its bug report."""
    found: Dict[str, series.Commit] = {}
    for topic in topics.ALL:
        for each in reversed(ranges.ALL):
            for commit in series.queued(each, topic):
                found.setdefault(commit.name, commit)
    return found


def named(name: str) -> series.Commit:
    commits = newest()
    if name in commits:
        return commits[name]
    if name in topics.ALL:
        raise errors.SegdelError(
            f'{name} is a topic, which "export --only {name}" takes whole; '
            '"segdel patch list" names its commits')
    near = [each for each in commits if name and name in each] or (
        difflib.get_close_matches(name, commits, n=1, cutoff=0.4))
    raise errors.SegdelError(
        f'there is no commit "{name}". '
        + (f'Did you mean {" or ".join(near[:3])}? ' if near else '') +
        '"segdel patch list" names them all, and CHANGELOG.md those that '
        'are gone')


def ranges_with(name: str) -> List[ranges.Range]:
    return [each for each in ranges.ALL
            if any(commit.name == name for commit in series.queued(each))]


def releases(name: str) -> str:
    having = ranges_with(name)
    return (f'{having[0].name.split("-")[0]} to '
            f'{having[-1].name.split("-")[-1]}').replace(
        'master to', f'{ranges.MASTER.base.split(".")[0]} to')


def rows(found: Optional[inspection.Inspection]) -> List[Dict[str, Any]]:
    """Describe each commit; with a tree, only those for its release."""
    reports = newest()
    return [{
        'name': commit.name, 'topic': commit.topic,
        'fault': message.split(reports[commit.name].message)[1]['Fault'],
        'added': commit.size[0], 'removed': commit.size[1],
        'needs': message.names(commit.message, 'Needs'),
        'releases': releases(commit.name),
        'restart': series.to_restart(file.path for file in commit.diffs),
        'has': found.has.get(commit.name) if found else None,
    } for commit in (series.queued(found.range) if found
                     else reports.values())]
