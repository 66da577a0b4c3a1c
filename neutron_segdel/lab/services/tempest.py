"""The Tempest workspace that a lab's command starts in."""

import importlib.resources

from neutron_segdel.lab import runtime
from neutron_segdel.lab.services import keystone
from neutron_segdel.patch import applier

WORKSPACE = runtime.ROOT / 'tempest'
FILE = 'tempest/etc/tempest.conf'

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

[identity]
uri_v3 = {keystone.URL}

[service_available]
neutron = true
cinder = false
glance = false
horizon = false
nova = false
swift = false

[network]
build_timeout = 60

[segdel]
"""

STESTR_CONFIG = """\
[DEFAULT]
test_path = {tempest}/test_discover
top_dir = {tempest.parent}
group_regex = ([^\\.]*\\.)*
"""


def start(lab: runtime.Lab) -> None:
    config = lab.ini(FILE, CONFIG)
    config['segdel'].update({'strict': str(lab.spec.state == applier.PATCHED),
                             **lab.spec.tempest_options})
    if lab.spec.timeout:
        config.read_dict({
            'network': {'build_timeout': lab.spec.timeout},
            'service-clients': {'http_timeout': lab.spec.timeout}})
    with lab.write(FILE, '').open('w') as file:
        config.write(file)
    lab.write('tempest/.stestr.conf', STESTR_CONFIG.format(
        tempest=importlib.resources.files('tempest')))
    (WORKSPACE / 'logs').symlink_to(lab.logs)


SERVICE = runtime.Service('tempest-workspace', start)
