"""What one module may know of another."""

import ast
import re

from neutron_segdel_tempest import catalog
from tests import base

# Of the standard library, of requests and of Tempest.
FOREIGN = {'_MutuallyExclusiveGroup', '_accept', '_asdict', '_content',
           '_exit',
           '_replace', '_testMethodName'}


class LayoutTest(base.TestCase):
    def test_no_underscore_crosses_a_module(self):
        crossing = []
        for package in ('neutron_segdel', 'neutron_segdel_tempest', 'tools'):
            for path in (base.CHECKOUT / package).rglob('*.py'):
                crossing += [path] * bool(re.match('_[a-z]', path.name))
                text = path.read_text()
                crossing += [
                    f'{path}: {node.attr}'
                    for node in ast.walk(ast.parse(text))
                    if isinstance(node, ast.Attribute) and
                    re.match('_[^_]', node.attr) and node.attr not in FOREIGN
                    and not re.search(rf'def {node.attr}\(|\b{node.attr}\b'
                                      r'(: [^=]+|(, [\w.]+)*) = ', text)]
        self.assertEqual([], crossing)

    def test_docs_have_each_rule_with_its_scenarios(self):
        page = (base.CHECKOUT / 'docs/race.md').read_text()
        self.assertEqual(
            {name: each.rule for name, each in catalog.SCENARIOS.items()},
            {name: row.split(' | ')[0][2:] for row in page.splitlines()
             for name in re.findall(r'`(test_\w+)`', row)})
