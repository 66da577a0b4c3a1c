"""What a lab is asked to be. It crosses into the namespaces as JSON."""

from collections.abc import Sequence
import dataclasses

from neutron_segdel.lab.sources import releases
from neutron_segdel.patch import states

# The lab's last word, in its log folder: {"status": N} or {"error": text}.
OUTCOME_FILE = 'outcome.json'


@dataclasses.dataclass(frozen=True)
class Spec:
    version: str = releases.DEFAULT
    state: str = states.PATCHED
    extras: Sequence[str] = ()
    # Values for the [segdel] section of tempest.conf.
    tempest_options: dict[str, str] = dataclasses.field(default_factory=dict)
    # Seconds for a request or a wait, where the usual ones are too few.
    timeout: int | None = None
    # In place of the release: the user's own Neutron, and where it runs.
    tree: str = ''
    constraints: str = ''
    venv: str = ''
    # The user's own files of settings for Neutron, and its debug log.
    configs: Sequence[str] = ()
    debug: bool = False

    @property
    def title(self) -> str:
        return self.tree or self.version

    @property
    def release(self) -> releases.Release:
        return releases.get(self.version)
