#    Licensed under the Apache License, Version 2.0 (the "License"); you may
#    not use this file except in compliance with the License. You may obtain
#    a copy of the License at
#
#         http://www.apache.org/licenses/LICENSE-2.0
#
#    Unless required by applicable law or agreed to in writing, software
#    distributed under the License is distributed on an "AS IS" BASIS, WITHOUT
#    WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied. See the
#    License for the specific language governing permissions and limitations
#    under the License.

from unittest import mock

from neutron_lib.api.definitions import portbindings
from neutron_lib import constants
from neutron_lib import context
from neutron_lib import exceptions as n_exc
from neutron_lib.plugins import directory
from oslo_config import cfg
from oslo_db import exception as db_exc
from oslo_utils import uuidutils
import webob.exc

from neutron.db import segments_db
from neutron.objects import network as network_obj
from neutron.objects import ports as port_obj
from neutron.objects import subnet as subnet_obj
from neutron.plugins.ml2 import db as ml2_db
from neutron.services.segments import db as segments_plugin_db
from neutron.services.segments import safe_delete
from neutron.tests.unit.extensions import test_segment

DHCP = constants.DEVICE_OWNER_DHCP
GATEWAY = constants.DEVICE_OWNER_AGENT_GW
NOVA = constants.DEVICE_OWNER_COMPUTE_PREFIX + 'nova'


class SafeDeleteTestCase(test_segment.SegmentTestCase):

    def setUp(self):
        cfg.CONF.set_override('mechanism_drivers', ['logger'], group='ml2')
        super().setUp(plugin='ml2')
        self.plugin = directory.get_plugin()
        self.ctx = context.get_admin_context()
        self.network = self._make_network(self.fmt, 'net', True)
        self.network_id = self.network['network']['id']
        self.segment_id = directory.get_plugin('segments').get_segments(
            self.ctx, {'network_id': [self.network_id]})[0]['id']
        self.notifier = mock.Mock()
        mock.patch.dict(self.plugin.agent_notifiers,
                        {constants.AGENT_TYPE_DHCP: self.notifier}).start()

    def _level(self, port_id, host='host1'):
        return port_obj.PortBindingLevel(
            self.ctx, port_id=port_id, host=host, level=0, driver='logger',
            segment_id=self.segment_id)

    def _bound_port(self, device_owner):
        port_id = self._make_port(self.fmt, self.network_id, as_admin=True,
                                  device_owner=device_owner)['port']['id']
        self._level(port_id).create()
        return port_id

    def _routed_subnet(self, gateway='10.0.0.1', cidr='10.0.0.0/24', **kwargs):
        res = self._create_subnet(
            self.fmt, self.network_id, cidr, gateway_ip=gateway,
            segment_id=self.segment_id, as_admin=True, **kwargs)
        return self.deserialize(self.fmt, res)

    def _port_ids(self):
        return [port['id'] for port in self.plugin.get_ports(self.ctx)]

    def _delete_segment(self, code=webob.exc.HTTPNoContent.code):
        req = self.new_delete_request('segments', self.segment_id,
                                      as_admin=True)
        res = req.get_response(self.ext_api)
        self.assertEqual(code, res.status_int)
        return res

    def _refusal(self):
        res = self._delete_segment(webob.exc.HTTPConflict.code)
        error = self.deserialize(self.fmt, res)['NeutronError']
        self.assertEqual('SegmentInUse', error['type'])
        return error['message']

    def _after_first_port_delete(self, action):
        delete_port = self.plugin.delete_port

        def delete_then_act(ctx, port_id):
            patcher.stop()
            delete_port(ctx, port_id)
            action()

        patcher = mock.patch.object(self.plugin, 'delete_port',
                                    delete_then_act)
        patcher.start()

    def _call_with_deleted_segment(self, function, *args):
        try:
            function(self.ctx, *args)
        except db_exc.DBReferenceError as e:
            # The base class would turn this one into a skip.
            self.fail(f'Unhandled: {e}')

    def test_dhcp_port_is_deleted(self):
        self._bound_port(DHCP)
        self._delete_segment()
        self.assertEqual([], self._port_ids())

    def test_dhcp_port_deleted_concurrently(self):
        port_id = self._bound_port(DHCP)
        self._after_first_port_delete(
            mock.Mock(side_effect=n_exc.PortNotFound(port_id=port_id)))
        self._delete_segment()

    def test_dhcp_port_remade_during_delete(self):
        self._bound_port(DHCP)
        self._after_first_port_delete(lambda: self._bound_port(DHCP))
        self._delete_segment()
        self.assertEqual([], self._port_ids())

    def test_refusal_for_port_keeps_dhcp_port(self):
        port_ids = [self._bound_port(DHCP), self._bound_port(NOVA)]
        self._refusal()
        self.assertCountEqual(port_ids, self._port_ids())

    def test_refusal_for_subnet_keeps_dhcp_port(self):
        port_id = self._bound_port(DHCP)
        self._routed_subnet()
        self._refusal()
        self.assertEqual([port_id], self._port_ids())

    def test_refusal_counts_blockers_and_names_ten(self):
        self._bound_port(DHCP)
        port_ids = sorted(self._bound_port(NOVA) for _ in range(11))
        self._level(port_ids[0], host='host2').create()
        self.assertIn('11 port(s): %s, ...' % ', '.join(port_ids[:10]),
                      self._refusal())

    def _test_late_blocker(self, create_blocker):
        self._bound_port(DHCP)
        self._after_first_port_delete(create_blocker)
        self._refusal()
        network = self.plugin.get_network(self.ctx, self.network_id)
        self.notifier.notify.assert_called_with(
            mock.ANY, {'network': network}, 'network.update.end')

    def test_port_bound_during_delete(self):
        self._test_late_blocker(lambda: self._bound_port(NOVA))

    def test_subnet_created_during_delete(self):
        self._test_late_blocker(self._routed_subnet)

    def test_late_refusal_keeps_agent_gateway_port(self):
        port_id = self._bound_port(GATEWAY)
        self._test_late_blocker(lambda: self._bound_port(NOVA))
        self.assertIn(port_id, self._port_ids())

    def test_agent_gateway_port_is_deleted(self):
        self._bound_port(GATEWAY)
        self._delete_segment()
        self.assertEqual([], self._port_ids())

    def test_port_that_cannot_be_deleted_is_unbound(self):
        port_id = self._bound_port(GATEWAY)
        port_obj.PortBinding.update_objects(
            self.ctx, {'vif_type': portbindings.VIF_TYPE_OVS}, port_id=port_id)
        with mock.patch.object(self.plugin, 'delete_port',
                               side_effect=ValueError):
            self._delete_segment()
        port = port_obj.Port.get_object(self.ctx, id=port_id)
        self.assertEqual([], port.binding_levels)
        self.assertEqual(portbindings.VIF_TYPE_UNBOUND,
                         port.bindings[0].vif_type)

    def test_segmentation_id_changed_during_delete(self):
        self._bound_port(DHCP)
        self._after_first_port_delete(
            lambda: segments_db.update_network_segment(
                self.ctx, self.segment_id, 381))
        with mock.patch.object(self.plugin.type_manager,
                               'release_network_segment') as release:
            self._delete_segment()
        self.assertEqual(381, release.call_args.args[1]['segmentation_id'])

    def test_segmentation_id_update_without_segment(self):
        self._delete_segment()
        self._update('networks', self.network_id,
                     {'network': {'provider:segmentation_id': 381}},
                     webob.exc.HTTPBadRequest.code, as_admin=True)

    def test_network_delete_that_lost_is_retried(self):
        gone = {'id': uuidutils.generate_uuid()}
        self.assertRaises(
            db_exc.RetryRequest,
            safe_delete.transaction(self.ctx, gone, True).__enter__)

    def test_deleted_dynamic_segment_is_not_released_again(self):
        segment = segments_db.get_segment_by_id(self.ctx, self.segment_id)
        self._delete_segment()
        manager = self.plugin.type_manager
        driver = manager.drivers[segment['network_type']].obj
        with mock.patch.object(segments_db, 'get_segment_by_id',
                               return_value=segment), \
                mock.patch.object(driver, 'release_segment') as release:
            manager.release_dynamic_segment(self.ctx, self.segment_id)
        release.assert_not_called()

    def test_host_mapping_passes_over_deleted_segment(self):
        self._call_with_deleted_segment(
            segments_plugin_db.update_segment_host_mapping,
            'host1', {self.segment_id, uuidutils.generate_uuid()})
        mappings = network_obj.SegmentHostMapping.get_objects(self.ctx)
        self.assertEqual([self.segment_id], [m.segment_id for m in mappings])

    def _assert_subnet_update_is_not_found(self, segment_id):
        subnet = self._make_subnet(self.fmt, self.network, '10.0.0.1',
                                   '10.0.0.0/24')['subnet']
        self._update('subnets', subnet['id'],
                     {'subnet': {'segment_id': segment_id}},
                     webob.exc.HTTPNotFound.code, as_admin=True)

    def test_subnet_update_after_delete_is_not_found(self):
        self._assert_subnet_update_is_not_found(uuidutils.generate_uuid())

    def test_subnet_update_during_delete_is_not_found(self):
        error = db_exc.DBReferenceError(
            'subnets', 'fk', 'segment_id', 'networksegments')
        with mock.patch.object(subnet_obj.Subnet, 'update', side_effect=error):
            self._assert_subnet_update_is_not_found(self.segment_id)

    def test_binding_to_deleted_segment_is_retried(self):
        level = self._level(self._bound_port(NOVA), host='host2')
        level.segment_id = uuidutils.generate_uuid()
        self.assertRaises(db_exc.RetryRequest, self._call_with_deleted_segment,
                          ml2_db.set_binding_levels, [level])

    def test_subnet_on_deleted_segment_is_not_found(self):
        error = db_exc.DBReferenceError(
            'subnets', 'fk', 'segment_id', 'networksegments')
        with mock.patch.object(subnet_obj.Subnet, 'create', side_effect=error):
            body = self._routed_subnet()
        self.assertEqual('SegmentNotFound', body['NeutronError']['type'])

    def test_other_reference_errors_are_kept(self):
        def write():
            with safe_delete.referring_to(self.segment_id):
                raise db_exc.DBReferenceError(
                    'subnets', 'fk', 'network_id', 'networks')

        self.assertRaises(db_exc.DBReferenceError, write)

    def _delete_slaac_subnet_used_by(self, device_owner, code):
        self._bound_port(device_owner)
        subnet = self._routed_subnet(
            '2001:db8::1', '2001:db8::/64', ip_version=constants.IP_VERSION_6,
            ipv6_ra_mode=constants.IPV6_SLAAC,
            ipv6_address_mode=constants.IPV6_SLAAC)['subnet']
        port = self.plugin.get_ports(self.ctx)[0]
        if not port['fixed_ips']:
            port_obj.IPAllocation(
                self.ctx, port_id=port['id'], subnet_id=subnet['id'],
                network_id=self.network_id, ip_address='2001:db8::2').create()
        self._delete('subnets', subnet['id'], code, as_admin=True)

    def test_slaac_subnet_used_by_dhcp_port_is_deleted(self):
        self._delete_slaac_subnet_used_by(DHCP, webob.exc.HTTPNoContent.code)
        self._delete_segment()

    def test_slaac_subnet_used_by_instance_is_kept(self):
        self._delete_slaac_subnet_used_by(NOVA, webob.exc.HTTPConflict.code)
