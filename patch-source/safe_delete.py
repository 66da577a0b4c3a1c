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

"""Delete a segment without losing a race or a working DHCP service."""

import contextlib

from neutron_lib.api.definitions import portbindings
from neutron_lib import constants
from neutron_lib.db import api as db_api
from neutron_lib import exceptions as n_exc
from neutron_lib.plugins import directory
from oslo_db import exception as db_exc
from oslo_log import log as logging
from oslo_utils import excutils

from neutron._i18n import _
from neutron.common import _constants
from neutron.db.models import segment as segment_model
from neutron.db import models_v2
from neutron.plugins.ml2 import models as ml2_models
from neutron.services.segments import exceptions

LOG = logging.getLogger(__name__)

MAX_PORTS_NAMED = 10


def is_auto_deletable(port):
    return port.device_owner in _constants.AUTO_DELETE_PORT_OWNERS


def prevent_delete_with_port_bound(resource, event, trigger, payload=None):
    """Refuse the delete if a port that must be kept is bound to the segment.

    Every BEFORE_DELETE callback runs even after another one has refused, so
    nothing may be deleted from here.
    """
    if not payload.metadata.get('for_net_delete'):
        _check_bound_ports(payload.context, payload.resource_id)


@contextlib.contextmanager
def transaction(context, segment, for_net_delete):
    """Open the transaction that deletes a segment, with its ports gone.

    The segmentation ID in ``segment`` is brought up to date, so that the one
    that is released is the one that the segment had last.

    :raises SegmentInUse: if a subnet or a port arrived after BEFORE_DELETE.
    """
    segment_id = segment['id']
    if for_net_delete:
        with db_api.CONTEXT_WRITER.using(context):
            if not _lock_and_refresh(context, segment):
                # The network's transaction would go on seeing the segment.
                raise db_exc.RetryRequest(
                    exceptions.SegmentNotFound(segment_id=segment_id))
            yield
        return

    # A late refusal can have a DHCP port made again, but no other kind.
    dhcp_port_ids = [p.id for p in _check_bound_ports(context, segment_id)
                     if p.device_owner == constants.DEVICE_OWNER_DHCP]
    try:
        # Mechanism drivers need the segment to unbind a port, and
        # delete_port() cannot run inside a transaction.
        for port_id in dhcp_port_ids:
            _delete_port(context, segment_id, port_id)

        with db_api.CONTEXT_WRITER.using(context):
            if not _lock_and_refresh(context, segment):
                raise exceptions.SegmentNotFound(segment_id=segment_id)
            _check_subnets(context, segment_id)
            port_ids = [p.id for p in _check_bound_ports(context, segment_id)]
            _unbind(context, port_ids)
            yield
    except Exception:
        with excutils.save_and_reraise_exception():
            if dhcp_port_ids:
                _restore_dhcp(context, segment['network_id'])

    for port_id in port_ids:
        try:
            _delete_port(context, segment_id, port_id)
        except Exception:
            # The segment is gone, so AFTER_DELETE has to be published.
            LOG.exception("Failed to delete port %s", port_id)


@contextlib.contextmanager
def locked(context, segment_id):
    """Open a transaction that holds a segment. Yield whether it exists."""
    with db_api.CONTEXT_WRITER.using(context):
        yield _lock_and_refresh(context, {'id': segment_id})


def hold_existing(context, segment_ids):
    """Return those that still exist, and keep them so in this transaction."""
    if not segment_ids:
        return set()
    model = segment_model.NetworkSegment
    query = context.session.query(model.id).filter(model.id.in_(segment_ids))
    return {row.id for row in query.with_for_update(read=True)}


@contextlib.contextmanager
def referring_to(segment_id):
    """Raise SegmentNotFound if a write loses to the segment's delete."""
    try:
        yield
    except db_exc.DBReferenceError as e:
        if e.key == 'segment_id':
            raise exceptions.SegmentNotFound(segment_id=segment_id)
        raise


def _lock_and_refresh(context, segment):
    """Lock the row of a segment. Return False if there is none.

    Subnets and binding levels refer to this row, so the lock waits for their
    writers and keeps new ones out. It must come first in its transaction: an
    earlier read would fix the snapshot that the checks see.
    """
    model = segment_model.NetworkSegment
    row = context.session.query(model.segmentation_id).filter(
        model.id == segment['id']).with_for_update().first()
    if row is None:
        return False
    segment['segmentation_id'] = row.segmentation_id
    return True


def _check_bound_ports(context, segment_id):
    """Return the bound ports, if all of them may be deleted."""
    port, level = models_v2.Port, ml2_models.PortBindingLevel
    with db_api.CONTEXT_READER.using(context):
        query = context.session.query(port.id, port.device_owner)
        query = query.join(level, level.port_id == port.id)
        # A port has one level for each host while it is live migrated.
        ports = query.filter(level.segment_id == segment_id).distinct().all()

    blockers = sorted(p.id for p in ports if not is_auto_deletable(p))
    if blockers:
        named = blockers[:MAX_PORTS_NAMED]
        if len(blockers) > len(named):
            named.append('...')
        reason = (_("The segment is still bound with %(count)d port(s): "
                    "%(ids)s") %
                  {'count': len(blockers), 'ids': ", ".join(named)})
        raise exceptions.SegmentInUse(segment_id=segment_id, reason=reason)
    return ports


def _check_subnets(context, segment_id):
    subnets = context.session.query(models_v2.Subnet.id).filter(
        models_v2.Subnet.segment_id == segment_id).all()
    if subnets:
        reason = _("The segment is still associated with subnet(s) "
                   "%s") % ", ".join(s.id for s in subnets)
        raise exceptions.SegmentInUse(segment_id=segment_id, reason=reason)


def _unbind(context, port_ids):
    # If the server dies before it deletes them, they must not stay bound.
    for port_id in port_ids:
        for level in context.session.query(
                ml2_models.PortBindingLevel).filter_by(port_id=port_id).all():
            context.session.delete(level)
        for binding in context.session.query(
                ml2_models.PortBinding).filter_by(port_id=port_id).all():
            binding.vif_type = portbindings.VIF_TYPE_UNBOUND
            binding.vif_details = ''


def _delete_port(context, segment_id, port_id):
    LOG.info("Auto-deleting port %(port)s of segment %(segment)s",
             {'port': port_id, 'segment': segment_id})
    try:
        directory.get_plugin().delete_port(context.elevated(), port_id)
    except n_exc.NotFound:
        # The port, or only its binding so far, went to the DHCP agent.
        LOG.debug("Port %s was deleted concurrently", port_id)


def _restore_dhcp(context, network_id):
    # On a routed network an agent does not replace its deleted port until
    # it is told to configure the network again.
    plugin = directory.get_plugin()
    notifiers = getattr(plugin, 'agent_notifiers', {})
    notifier = notifiers.get(constants.AGENT_TYPE_DHCP)
    if notifier:
        admin_context = context.elevated()
        for network in plugin.get_networks(admin_context,
                                           {'id': [network_id]}):
            notifier.notify(admin_context, {'network': network},
                            'network.update.end')
