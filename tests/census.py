"""Print how many tests there are, with those that run inside a lab."""

import pkgutil
import unittest

import testtools

from tests import base
from tests.lab import inside


def load(names):
    """Return the ids of the tests in those modules and classes."""
    loader = unittest.TestLoader()
    suite = loader.loadTestsFromNames(names)
    assert not loader.errors, loader.errors[0]
    return {test.id() for test in testtools.iterate_tests(suite)}


def inside_a_lab():
    return load(['tests.lab.matrix.quick', *(
        f'{inside.__name__}.{module.name}'
        for module in pkgutil.iter_modules(inside.__path__)
        # The first starts a lab, and Neutron's own Python runs the second.
        if module.name not in ('__main__', 'batch_turns'))])


if __name__ == '__main__':
    outside = unittest.TestLoader().discover(
        'tests', top_level_dir=base.CHECKOUT)
    print(outside.countTestCases() + len(inside_a_lab()))
