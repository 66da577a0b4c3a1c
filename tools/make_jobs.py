"""Write the Zuul jobs of the stable branches: python -m tools.make_jobs"""

import pathlib

# An unmaintained branch leaves our pipelines. Its row stays, as other
# projects may name its jobs.
BRANCHES = (
    'stable/2026.2',
    'stable/2026.1',
    'stable/2025.2',
    'unmaintained/2025.1',
)
STATES = ('patched', 'stock')
FOLDER = pathlib.Path(__file__).parents[1] / 'zuul.d'

_HEADER = """\
---
# Written by "python -m tools.make_jobs", from its table of branches.
"""

_PRAGMA = """\
- pragma:
    implied-branch-matchers: false
"""

_JOB = """
- job:
    name: {name}
    parent: neutron-segdel-{state}
    description: As neutron-segdel-{state}, on {branch}.
    override-checkout: {branch}
"""

_PROJECT = """\
- project:
    check:
      jobs:
{entries}\
"""

_ENTRY = """\
        - {name}:
            branches: ^main$
            voting: false
"""


def render() -> dict[str, str]:
    """Return the text of each file, by its name in ``FOLDER``."""
    jobs = entries = ''
    for branch in BRANCHES:
        status, series = branch.split('/')
        for state in STATES:
            name = f'neutron-segdel-{state}-{series.replace(".", "-")}'
            jobs += _JOB.format(name=name, state=state, branch=branch)
            if status == 'stable':
                entries += _ENTRY.format(name=name)
    # Two files, as the pragma would apply one branch's pipelines to all.
    return {'stable.yaml': _HEADER + _PRAGMA + jobs,
            'project-stable.yaml': _HEADER + _PROJECT.format(entries=entries)}


if __name__ == '__main__':
    for file_name, text in render().items():
        (FOLDER / file_name).write_text(text)
