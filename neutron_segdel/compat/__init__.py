"""The released names that have moved, or that nothing here uses any more.

Other programs may use them, so an import hook keeps them where they were.
Like the applier, this file runs on Python 3.6.
"""

import importlib
import importlib.machinery
import sys
import types
from typing import Any

_PACKAGE = 'neutron_segdel'
# Each old name, and today's.
MODULES = {
    'check.login': 'cloud.login',
    'lab.boot': 'lab.processes.boot',
    'lab.environments': 'lab.sources.environments',
    'lab.head_start': 'lab.processes.head_start',
    'lab.init': 'lab.processes.init',
    'lab.launcher': 'lab.processes.launcher',
    'lab.releases': 'lab.sources.releases',
}
# By the module that had them.
NAMES = {
    'check.scenarios': {
        'accounts_file': 'compat.unused.accounts_file',
        'settings': 'compat.unused.scenario_settings'},
    'lab.runtime': {
        'DEADLINE': 'lab.processes.supervisor.DEADLINE',
        'LOG_TAIL': 'lab.processes.supervisor.LOG_TAIL',
        'new_ini': 'ini.new'},
    'lab.services.agent': {'AFTER': 'lab.topology.AGENTS_START_AFTER'},
    'lab.services.linuxbridge': {
        'TEMPEST_CONFIG': 'compat.unused.LINUXBRIDGE_TEMPEST_CONFIG'},
    'lab.services.neutron': {'mount_tree': 'lab.services.tree.start'},
    'lab.services.second_host': {
        'SETTINGS': 'compat.unused.SECOND_HOST_SETTINGS'},
    'patch.command': {'describe': 'patch.report.describe'},
    'patch.families': {
        name: f'compat.families.{name}'
        for name in ('FAMILIES', 'candidates', 'diff_path', 'load')},
    'prove': {'positive': 'options.positive',
              'run_scenarios': 'compat.unused.run_scenarios'},
    'runner': {'command': 'compat.unused.stestr_command'},
    'verdict': {'PRECEDENCE': 'compat.unused.PRECEDENCE'},
}


def _short(name: str) -> str:
    package, _, rest = name.partition('.')
    return rest if package == _PACKAGE else ''


class _WithOldNames(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        today = NAMES[_short(self.__name__)].get(name)
        if not today:
            raise AttributeError(
                f'module {self.__name__!r} has no attribute {name!r}')
        module, _, attribute = f'{_PACKAGE}.{today}'.rpartition('.')
        return getattr(importlib.import_module(module), attribute)


class _SourceLoader(importlib.machinery.SourceFileLoader):
    def create_module(self, spec: Any) -> types.ModuleType:
        return _WithOldNames(spec.name)


class _Importer:
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if _short(name) in MODULES:
            loader: Any = self
            return importlib.machinery.ModuleSpec(name, loader)
        if _short(name) not in NAMES:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        spec.loader = _SourceLoader(name, spec.origin)
        return spec

    def create_module(self, spec: Any) -> None:
        """Python's own will do, as it is replaced."""

    def exec_module(self, module: types.ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(
            f'{_PACKAGE}.{MODULES[_short(module.__name__)]}')


def install() -> None:
    sys.meta_path.insert(0, _Importer())
