"""The jobs that a real scheduler gives a change."""

import ddt

from tests.devstack import base
from tests.zuul import scheduler
from tests.zuul import site
from tools import make_jobs

PIPELINES = ('check', 'gate')
OWN_JOBS = [f'neutron-segdel-{name}' for name in ('lint', 'tests', 'unit')]
LONG_JOB = 'neutron-segdel-tests-long'
BUILT = [f'neutron-segdel-{name}' for name in ('canary', 'nova', 'patched')]
LAB_JOB = 'neutron-segdel-lab'
MAINTAINED = [branch for branch in make_jobs.BRANCHES
              if branch.startswith('stable/')]


def stable_jobs(branches):
    return {f'neutron-segdel-{state}-{branch[-6:].replace(".", "-")}':
            (branch, state)
            for branch in branches for state in ('patched', 'stock')}


# The upstream branch and Neutron's state, for each job in our pipelines.
DEVSTACK_JOBS = {
    'neutron-segdel-patched': ('master', 'patched'),
    'neutron-segdel-stock': ('master', 'stock'),
    'neutron-segdel-canary': ('master', 'unfixed'),
    'neutron-segdel-two-node': ('master', 'patched'),
    'neutron-segdel-heat': ('master', 'patched'),
    'neutron-segdel-ovn': ('master', 'patched'),
    'neutron-segdel-nova': ('master', 'patched'),
    **stable_jobs(MAINTAINED),
}


def checkout(job, name):
    """The branch that an executor picks, in the order of Zuul's manual."""
    [project] = [each for each in job['projects'] if each['name'] == name]
    wanted = (project['override_checkout'], job['override_checkout'],
              job['branch'], project['default_branch'])
    return next((branch for branch in wanted
                 if branch in site.BRANCHES[name]), None)


class TestCase(base.TestCase):
    def assert_runs(self, job, branch, state):
        self.assertEqual(
            {site.OUR_PROJECT: 'main', site.NEUTRON: branch,
             'openstack/devstack': branch, 'openstack/tempest': 'master'},
            {name: checkout(job, name) for name in (
                site.OUR_PROJECT, site.NEUTRON, 'openstack/devstack',
                'openstack/tempest')})
        self.assertEqual(
            state, job['vars']['devstack_localrc']['SEGDEL_NEUTRON_STATE'])
        self.assertEqual(
            [(site.OUR_PROJECT, 'playbooks/scenarios.yaml')],
            [(play['project'], play['path']) for play in job['playbooks']])


@ddt.ddt
class OurPipelinesTest(TestCase):
    def job(self, name, tenant=site.OURS):
        return scheduler.job(tenant, site.OUR_PROJECT, 'main', name)

    @ddt.data(site.OURS, site.OURS_WITH_SECOND_BRANCH)
    def test_a_change_to_main_gets_every_job(self, tenant):
        self.assertEqual(
            [sorted([*OWN_JOBS, *DEVSTACK_JOBS, LAB_JOB]), BUILT, [LONG_JOB]],
            [scheduler.job_names(tenant, site.OUR_PROJECT, 'main', pipeline)
             for pipeline in (*PIPELINES, 'periodic')])
        for name, (branch, state) in DEVSTACK_JOBS.items():
            self.assert_runs(self.job(name, tenant), branch, state)

    def test_only_jobs_that_have_been_built_vote(self):
        self.assertEqual(BUILT, [
            name for name in sorted([*OWN_JOBS, *DEVSTACK_JOBS, LAB_JOB])
            if self.job(name)['zuul']['voting']])

    def test_a_second_branch_gets_no_job_that_would_test_main(self):
        self.assertEqual(OWN_JOBS, scheduler.job_names(
            site.OURS_WITH_SECOND_BRANCH, site.OUR_PROJECT,
            site.SECOND_BRANCH))

    def test_only_the_canary_may_print_a_failed_test(self):
        self.assertEqual(['neutron-segdel-canary'], [
            name for name in DEVSTACK_JOBS
            if not self.job(name)['failure_output']])

    def test_two_node_job_has_an_agent_on_each_node(self):
        job = self.job('neutron-segdel-two-node')
        self.assertEqual(2, len(job['nodeset']['nodes']))
        self.assertEqual(2, job['vars']['devstack_localrc'][
            'SEGDEL_DHCP_AGENTS_PER_NETWORK'])
        for variables in (job['vars'], job['group_vars']['subnode']):
            self.assertIs(True, variables['devstack_services']['q-dhcp'])
            self.assertIn('neutron-segdel-tempest',
                          variables['devstack_plugins'])

    def test_heat_job_has_both_plugins(self):
        job = self.job('neutron-segdel-heat')
        self.assertEqual('master', checkout(job, 'openstack/heat'))
        self.assertEqual({'heat', 'neutron-segdel-tempest'},
                         set(job['vars']['devstack_plugins']))
        self.assertIs(True, job['vars']['devstack_services']['h-api'])

    def test_ovn_job_has_ovn_in_place_of_the_agents(self):
        services = self.job('neutron-segdel-ovn')['vars']['devstack_services']
        self.assertEqual([True, True, False, False], [
            services[name] for name in ('ovn-controller', 'ovn-northd',
                                        'q-agt', 'q-dhcp')])

    def test_the_plugin_accepts_each_jobs_settings(self):
        known = (base.CHECKOUT / 'devstack/settings').read_text()
        for job in DEVSTACK_JOBS.keys() - stable_jobs(MAINTAINED):
            settings = self.job(job)['vars']['devstack_localrc']
            services = self.job(job)['vars']['devstack_services']
            for name in settings:
                if name.startswith('SEGDEL_'):
                    self.assertIn(f' {name} ', known)
            # As DevStack's role writes them.
            self.stack(localrc='ENABLED_SERVICES=\n' + '\n'.join(
                f'{"en" if is_on else "dis"}able_service {name}'
                for name, is_on in sorted(services.items())),
                **{name: str(value) for name, value in settings.items()
                   if '{{' not in str(value)})
            self.assertEqual(
                'ovn' if 'ovn' in job else 'agents',
                self.ini('tempest.conf')['segdel']['backend'])


@ddt.ddt
class AdopterTest(TestCase):
    @ddt.data(site.ADOPTER, site.ADOPTER_OF_ALL_BRANCHES)
    def test_template_runs_on_the_branch_of_the_change(self, tenant):
        for branch in ('master', *MAINTAINED):
            for pipeline in PIPELINES:
                self.assertEqual(
                    ['neutron-segdel-stock'], scheduler.job_names(
                        tenant, site.NEUTRON, branch, pipeline))
            job = scheduler.job(tenant, site.NEUTRON, branch,
                                'neutron-segdel-stock')
            self.assert_runs(job, branch, 'as-is')
            self.assertNotIn('diverged', job['vars'])

    def test_template_leaves_unmaintained_branches_alone(self):
        for pipeline in PIPELINES:
            self.assertEqual({'master', *MAINTAINED}, {
                branch for branch in site.UPSTREAM_BRANCHES
                if scheduler.job_names(site.ADOPTER, site.NEUTRON, branch,
                                       pipeline)})

    def test_lab_template_runs_on_every_branch(self):
        for branch in site.UPSTREAM_BRANCHES:
            for pipeline in PIPELINES:
                self.assertEqual([LAB_JOB], scheduler.job_names(
                    site.LAB_ADOPTER, site.NEUTRON, branch, pipeline))
            job = scheduler.job(site.LAB_ADOPTER, site.NEUTRON, branch,
                                LAB_JOB)
            self.assertEqual(
                {site.OUR_PROJECT: 'main', site.NEUTRON: branch,
                 'openstack/requirements': branch},
                {each['name']: checkout(job, each['name'])
                 for each in job['projects'] if 'config' not in each['name']})

    def test_every_job_can_be_named_in_a_pipeline(self):
        names = scheduler.job_names(site.EVERY_JOB, site.NEUTRON, 'master')
        stable = stable_jobs(make_jobs.BRANCHES)
        self.assertEqual(sorted({*OWN_JOBS, *DEVSTACK_JOBS, *stable, LAB_JOB,
                                 LONG_JOB}), names)
        for name, (branch, state) in stable.items():
            self.assert_runs(scheduler.job(
                site.EVERY_JOB, site.NEUTRON, 'master', name), branch, state)

    def test_released_job_names_stay(self):
        self.assertLessEqual(
            set(stable_jobs(['2025.1', '2025.2', '2026.1', '2026.2'])),
            set(scheduler.job_names(site.EVERY_JOB, site.NEUTRON,
                                    'master')))
