"""The second diff of the series, for each text that Neutron has had."""

import textwrap

from tools import _draft

AGENT = 'neutron/agent/dhcp/agent.py'
DRIVER = 'neutron/agent/linux/dhcp.py'
RPC = 'neutron/api/rpc/handlers/dhcp_rpc.py'
SCHEDULER = 'neutron/db/agentschedulers_db.py'
UTILS = 'neutron/common/utils.py'

DISPATCH = """\
        if per_segment.applies(self.conf, action, network):
            return per_segment.call_driver(self, action, network,
                                           **action_kwargs)
"""


def insert(draft: _draft.Draft, path: str, before: str, text: str) -> None:
    draft.replace(path, before, text + before)


def method(text: str) -> str:
    return textwrap.indent(textwrap.dedent(text), '    ') + '\n'


def mend_server(draft: _draft.Draft) -> None:
    insert(draft, UTILS, 'def get_dhcp_agent_device_id(', textwrap.dedent('''\
        def is_dhcp_agent_device_id(device_id, network_id, host):
            """Whether it is that host's, with or without a segment's ID."""
            plain = get_dhcp_agent_device_id(network_id, host)
            return device_id == plain or device_id.startswith(plain + '-')


        '''))
    draft.replace(RPC, """\
            if (old_port['device_id'] !=
                    constants.DEVICE_ID_RESERVED_DHCP_PORT and
                    old_port['device_id'] !=
                    utils.get_dhcp_agent_device_id(network_id, host)):
""", """\
            if not self._may_update(plugin, context, host, old_port,
                                    port['port']):
""")
    insert(draft, RPC, '    def _is_dhcp_agent_hosting_network(', method('''\
        def _may_update(self, plugin, context, host, port, changes):
            """Whether a port is that agent's, or is free for it to take."""
            network_id = changes['network_id']
            if port['device_id'] != constants.DEVICE_ID_RESERVED_DHCP_PORT:
                return utils.is_dhcp_agent_device_id(port['device_id'],
                                                     network_id, host)
            subnet_ids = [ip['subnet_id'] for ip in port.get('fixed_ips', ())]
            segment_ids = subnet_ids and [
                s['segment_id'] for s in plugin.get_subnets(
                    context, {'id': subnet_ids}) if s.get('segment_id')]
            # The addresses of a routed port are of use only on their segment.
            return not segment_ids or all(
                host in segment.hosts and
                changes.get('device_id') == utils.get_dhcp_agent_device_id(
                    network_id, host, segment.segmentation_id)
                for segment in network_obj.NetworkSegment.get_objects(
                    context, id=segment_ids))
        '''))
    insert(draft, SCHEDULER, '        for port in ports:\n', """\
        # A routed network has one for each segment instead.
        filters = {'network_id': [network_id],
                   'device_owner': [constants.DEVICE_OWNER_DHCP]}
        ports += [port for port in self.get_ports(context, filters=filters)
                  if port['device_id'].startswith(device_id + '-')]
""")


def mend_agent(draft: _draft.Draft) -> None:
    draft.add('neutron/agent/dhcp/per_segment.py',
              'routed-dhcp/per_segment.py')
    insert(draft, AGENT, 'from neutron.agent.linux import dhcp\n',
           'from neutron.agent.dhcp import per_segment\n')
    draft.replace(AGENT, 'for net_id in existing_networks:\n', """\
for net_id in per_segment.network_ids(self.conf).union(
                    existing_networks):
""")
    line = """Disable DHCP for a network known to the agent.\"""
        network = self.cache.get_network_by_id(network_id)
"""
    draft.replace(AGENT, line, line + """\
        if not network and per_segment.is_running(self.conf, network_id):
            # Its set-up failed half way.
            network = dhcp.NetModel(id=network_id, subnets=[], ports=[])
            self.cache.put(network)
""")
    draft.replace(AGENT, 'if old_cidrs == new_cidrs:\n', """\
if (old_cidrs == new_cidrs and per_segment.layout(old_network) ==
                per_segment.layout(network)):
""")
    draft.replace(AGENT, """\
        thishost = utils.get_dhcp_agent_device_id(
            port['network_id'], self.conf.host)
        return port['device_id'] == thishost
""", """\
        return utils.is_dhcp_agent_device_id(
            port['device_id'], port['network_id'], self.conf.host)
""")
    insert(draft, AGENT, "            # Let's ensure that we clean", """\
            if network and per_segment.lacks_port(self.conf, network):
                # A refresh of the cache has overtaken this notification.
                self.schedule_resync("Agent port was deleted", network.id)
""")
    line = '        self.cache.remove_port(port)\n'
    draft.replace(AGENT, line, line + """\
        if per_segment.is_segments_port(self.conf, port):
            # Disabling the network would cost its other segments their ports.
            self.schedule_resync("Agent port was deleted", port.network_id)
            return
""")


def mend_driver(draft: _draft.Draft) -> None:
    insert(draft, DRIVER, '    def _destroy_namespace_and_port(', method('''\
        def hand_over(self, port, heir):
            """Stop, and leave the port to the segment ``heir``."""
            device_id = self.device_manager.get_device_id(self.network, heir)
            renamed = self.device_manager.plugin.update_dhcp_port(
                port.id, {'port': {'network_id': self.network.id,
                                   'device_id': device_id}})
            if renamed:
                port.device_id = device_id
            self.disable(retain_port=bool(renamed), block=True)
            self._remove_config_files()
        '''))
    insert(draft, DRIVER, '        if not self.device_manager.driver.bridged:',
           """\
        if getattr(self.network, 'shares_namespace', False):
            # This turns --local-service off, so a lone server does without.
            cmd += ['--interface=%s' % self.interface_name,
                    '--except-interface=lo']
""")

    unreturned = '        bool(cls._interfaces.get(network_id))\n'
    if unreturned in draft.text(DRIVER):
        draft.replace(DRIVER, unreturned,
                      unreturned.replace('bool', 'return bool'))
    else:
        # Any network's interface would keep every namespace.
        draft.replace(DRIVER, 'if not self._has_running_interfaces():\n', """\
if not any(self.get_metadata_bind_interface(port) in self._interfaces
                   for port in self.network.ports):
""")
    # Or the monitor would start a segment's dnsmasq again.
    draft.files[DRIVER] = draft.text(DRIVER).replace(
        'unregister(self.network.id, DNSMASQ_SERVICE_NAME)',
        'unregister(self.get_process_uuid(),\n' + ' ' * 40 +
        'DNSMASQ_SERVICE_NAME)')


def update_tests(draft: _draft.Draft) -> None:
    folder = 'neutron/tests/unit/agent'
    draft.add(f'{folder}/dhcp/test_per_segment.py',
              'routed-dhcp/test_per_segment.py')
    test_agent = f'{folder}/dhcp/test_agent.py'
    for index in '01':
        line = f"id='sub{index}', segment_id=seg{index}.id"
        draft.replace(test_agent, line, f'{line}, enable_dhcp=False')
        # The servers no longer share one network object.
        draft.replace(test_agent, f'"enable", network, segment=seg{index}',
                      f'"enable", mock.ANY, segment=seg{index}')
    line = '            subnets=[sub0, sub1],\n'
    draft.replace(test_agent, line, line + '            ports=[],\n')
    line = '        self.conf = config.setup_conf()\n'
    draft.replace(f'{folder}/linux/test_dhcp.py', line, """\
        mock.patch.dict(dhcp.DhcpLocalProcess._interfaces, clear=True).start()
""" + line)


def mended(version: str) -> _draft.Draft:
    draft = _draft.Draft(version)
    mend_server(draft)
    mend_agent(draft)
    mend_driver(draft)
    return draft


def backport(version: str) -> str:
    draft = mended(version)
    insert(draft, AGENT, '        if sid_subnets:\n', DISPATCH)
    return draft.diff(_draft.header(
        'routed-dhcp/header.txt',
        f'This backport was made on {version}. The old loop in call_driver() '
        'is no longer reached. It stays, as its text differs between '
        'releases.'), context=1)


def for_upstream() -> str:
    draft = mended('29.0.0')
    draft.cut(AGENT, '        sid_segment = {}\n', '        if not network:')
    draft.cut(AGENT, "        if 'segments' in network",
              '        # In case subnets are not attached')
    insert(draft, AGENT, '        # In case subnets are not attached',
           DISPATCH)
    draft.replace(AGENT, '                network = new_network\n', """\
                # Not its subnets: a change to them still has to be applied.
                network = dhcp.NetModel(network, ports=new_network.ports)
""")
    update_tests(draft)
    draft.add('releasenotes/notes/routed-dhcp-7be1c0a4d2f39e56.yaml',
              'routed-dhcp/release-note.yaml')
    return draft.diff(_draft.header('routed-dhcp/header.txt', ''), context=2)


def generate() -> dict[str, str]:
    return {'dhcp-28': for_upstream(),
            **{f'dhcp-{major}': backport(f'{major}.0.0')
               for major in (22, 23, 24)}}
