from unittest import mock

import voluptuous
from zuul import configloader
from zuul import model

from tests.devstack import base

UPSTREAM_JOBS = {'devstack-tempest', 'tox'}
UPSTREAM_NODESETS = {'openstack-single-node-noble', 'openstack-two-node-noble'}


def parse(text):
    """Return the stanzas, after Zuul's own parsers have accepted each."""
    source = model.SourceContext('example.org/x/y', 'x/y', 'gerrit', 'main',
                                 'zuul.d')
    context = configloader.ParseContext(*(mock.MagicMock() for _ in range(4)))
    stanzas = []
    for stanza in configloader.safe_load_yaml(text, source):
        [(kind, body)] = stanza.items()
        stanzas.append((kind, dict(body)))
        getattr(context, f'{kind.replace("-", "_")}_parser').fromYaml(body)
    assert not context.error_list, context.error_list
    return stanzas


class ZuulTest(base.TestCase):
    def setUp(self):
        super().setUp()
        self.stanzas = [stanza for path in base.CHECKOUT.glob('zuul.d/*')
                        for stanza in parse(path.read_text())]
        self.jobs = {job['name']: job for job in self.of_kind('job')}

    def of_kind(self, *kinds):
        return [body for kind, body in self.stanzas if kind in kinds]

    def test_parser_sees_a_fault(self):
        self.assertIn('timeoutt', str(self.assertRaises(
            voluptuous.Invalid, parse, '- job: {name: a, timeoutt: 1}')))

    def test_every_name_is_known(self):
        for job in self.jobs.values():
            self.assertIn(job['parent'], {*self.jobs, *UPSTREAM_JOBS})
            if 'nodeset' in job:
                self.assertIn(job['nodeset'], UPSTREAM_NODESETS)
            if 'run' in job:
                self.assertTrue((base.CHECKOUT / job['run']).is_file())
        [project] = self.of_kind('project')
        self.assertLessEqual(set(project['templates']), {
            template['name'] for template in self.of_kind('project-template')})

    def test_pipelines_run_exactly_our_jobs(self):
        for pipeline in ('check', 'gate'):
            self.assertEqual(
                {name for name, job in self.jobs.items()
                 if not job.get('abstract')},
                {name for body in self.of_kind('project', 'project-template')
                 for name in body[pipeline]['jobs']})

    def settings(self, name):
        job = self.jobs.get(name)
        return {**self.settings(job['parent']),
                **job.get('vars', {}).get('devstack_localrc', {})
                } if job else {}

    def test_the_plugin_accepts_each_jobs_settings(self):
        known = (base.CHECKOUT / 'devstack/settings').read_text()
        distinct = {tuple(self.settings(name).items()) for name in self.jobs}
        self.assertGreater(len(distinct), 3)
        for settings in distinct:
            for name, _ in settings:
                if name.startswith('SEGDEL_'):
                    self.assertIn(f' {name} ', known)
            self.stack(**{name: str(value) for name, value in settings})
