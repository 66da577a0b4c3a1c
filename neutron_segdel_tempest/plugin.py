"""The entry point that Tempest loads."""

import pathlib
from typing import Any

from oslo_config import cfg
from tempest import config as tempest_config
from tempest.test_discover import plugins

from neutron_segdel_tempest import config


class SegdelPlugin(plugins.TempestPlugin):
    def load_tests(self) -> tuple[str, str]:
        package = pathlib.Path(__file__).absolute().parent
        return str(package / 'tests'), str(package.parent)

    def register_opts(self, conf: cfg.ConfigOpts) -> None:
        conf.register_group(config.GROUP)
        conf.register_opts(config.OPTIONS, config.GROUP)

    def get_opt_lists(self) -> list[tuple[str, list[cfg.Opt]]]:
        return [(config.GROUP.name, config.OPTIONS)]

    def get_service_clients(self) -> list[dict[str, Any]]:
        network = tempest_config.service_client_config('network')
        return [
            {**network,
             'name': 'segdel_network', 'service_version': 'segdel_network',
             'module_path': 'neutron_segdel_tempest.services.network',
             'client_names': ['NetworkClient']},
            # Heat is reached in the same region and on the same interface.
            {**network, 'service': 'orchestration',
             'name': 'segdel_heat', 'service_version': 'segdel_heat',
             'module_path': 'neutron_segdel_tempest.services.heat',
             'client_names': ['StacksClient']}]
