"""The Tempest workspace that a lab's command starts in."""

import importlib.resources

from stestr.repository import file as repositories

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import topology as topologies
from neutron_segdel.lab.services import keystone

WORKSPACE = places.ROOT / 'tempest'
FILE = 'tempest/etc/tempest.conf'
HEADER = '# Generated once. Edit this file itself; a restart leaves it.\n'

CONFIG = f"""\
[DEFAULT]
log_dir = {WORKSPACE}/logs
log_file = tempest.log

[oslo_concurrency]
lock_path = {WORKSPACE}/locks

[auth]
admin_username = admin
admin_password = {keystone.PASSWORD}
admin_project_name = admin
admin_domain_name = Default

[compute]
image_ref = {topologies.IMAGE}
flavor_ref = {topologies.FLAVOR}

[identity]
uri_v3 = {keystone.URL}

[service_available]
neutron = true
cinder = false
glance = false
horizon = false
swift = false
"""

STESTR_CONFIG = """\
[DEFAULT]
test_path = {tempest}/test_discover
top_dir = {tempest.parent}
group_regex = ([^\\.]*\\.)*
"""


def start(lab: runtime.Lab) -> None:
    timeout = lab.spec.timeout or 60
    lab.write_ini(FILE, CONFIG, {
        'network': {'build_timeout': timeout},
        'service-clients': {'http_timeout': timeout},
        'service_available': {'nova': lab.topology.tempest['nova']},
        'segdel': lab.topology.tempest}, header=HEADER)
    lab.write('tempest/.stestr.conf', STESTR_CONFIG.format(
        tempest=importlib.resources.files('tempest')))
    (WORKSPACE / 'logs').symlink_to(lab.logs)
    repositories.RepositoryFactory().initialise(str(WORKSPACE))


SERVICE = runtime.Service('tempest-workspace', start)
