"""Tell Neutron that there is no Placement, in the way that it understands.

With no login for Placement, it logs a traceback for each segment that is
deleted. It is quiet about PlacementEndpointNotFound, which this login raises.
"""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime

CONFIG = '[placement]\nauth_type = no-placement\n'
FILES = {
    'no_placement.py': """\
from keystoneauth1 import loading, plugin
from neutron_lib.exceptions import placement

class Login(plugin.BaseAuthPlugin):
    def get_token(self, session, **kwargs):
        raise placement.PlacementEndpointNotFound()

class Loader(loading.BaseLoader):
    plugin_class = Login

    def get_options(self):
        return []
""",
    'no_placement-1.dist-info/METADATA':
        'Metadata-Version: 2.1\nName: no-placement\nVersion: 1\n',
    'no_placement-1.dist-info/entry_points.txt':
        '[keystoneauth1.plugin]\nno-placement = no_placement:Loader\n',
}


def install(lab: runtime.Lab) -> None:
    for name, text in FILES.items():
        lab.write(f'{places.PYTHON_HOOKS.name}/{name}', text)
