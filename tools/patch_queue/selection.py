"""Which of Neutron's unit tests a change calls for."""

from collections.abc import Iterable
import pathlib
import re

from neutron_segdel.patch.commits import diff
from tools.patch_queue import unit_tests

# Where a module's tests are, apart from those that its name finds.
ELSEWHERE = {
    'neutron/agent/linux/dhcp.py': 'cmd.test_netns_cleanup',
    'neutron/services/segments/db.py': 'extensions.test_segment',
    'neutron/services/segments/plugin.py': 'extensions.test_segment',
}
LARGE_CALLERS = ('db.test_agentschedulers_db', 'db.test_db_base_plugin_v2',
                 'plugins.ml2.test_port_binding')
# Their other classes are about other code, and take most of an hour.
OWN_CLASSES = {
    'objects.test_ports': ('PortDbObjectTestCase',),
    'db.test_ipam_pluggable_backend': ('TestDbBasePluginIpam',),
    'plugins.ml2.drivers.ovn.mech_driver.test_mech_driver': (
        'TestOVNMechanismDriver', 'TestOVNMechanismDriverSegment'),
    'plugins.ml2.test_plugin': ('TestML2Segments', 'TestMultiSegmentNetworks',
                                'TestMl2PortBindingHost'),
}


def of_modules(files: Iterable[diff.FileDiff], root: pathlib.Path,
               whole: bool = False) -> list[str]:
    paths = {file.path for file in files if file.path.endswith('.py')}
    modules = {*map(_test_module, paths), *LARGE_CALLERS * whole,
               *(ELSEWHERE[path] for path in paths & set(ELSEWHERE))}
    return [f'{unit_tests.PACKAGE}.{name}' for module in sorted(modules)
            if not module.endswith('__init__') and (
                root / 'neutron/tests/unit' / f'{module.replace(".", "/")}.py'
            ).exists()
            for name in ([f'{module}.{each}' for each in OWN_CLASSES[module]]
                         if module in OWN_CLASSES and not whole else [module])]


def added(files: Iterable[diff.FileDiff]) -> dict[str, str]:
    """List the test methods that those diffs add, each with its module."""
    def methods(text: str) -> set[str]:
        return set(re.findall(r'def (test_\w+)', text))

    return {method: f'{unit_tests.PACKAGE}.{_test_module(file.path)}'
            for file in files for hunk in file.hunks
            for method in methods(hunk.new) - methods(hunk.old)}


def run_methods(python: pathlib.Path, root: pathlib.Path,
                methods: dict[str, str]) -> list[unit_tests.Result]:
    return unit_tests.run(python, root, sorted(set(methods.values())),
                          only=methods) if methods else []


def _test_module(path: str) -> str:
    """Name the module that tests a file, which may be the file itself."""
    if not diff.is_optional(path):
        path = re.sub(r'([^/]+)$', r'test_\1', path)
    return re.sub(r'^neutron/(tests/unit/)?|\.py$', '', path).replace('/', '.')
