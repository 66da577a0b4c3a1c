#!/bin/bash
# shellcheck disable=SC2034,SC2086
# Stands in for DevStack's ML2 and Open vSwitch libraries: the defaults that
# they give when they are loaded, and the values that they write.

: "${Q_PLUGIN:=ml2}" "${Q_AGENT:=ovn}" "${Q_DVR_MODE:=legacy}"
: "${ENABLE_TENANT_TUNNELS:=True}" "${ENABLE_TENANT_VLANS:=False}"
: "${OVS_ENABLE_TUNNELING:=$ENABLE_TENANT_TUNNELS}"
: "${PHYSICAL_NETWORK:=public}" "${PUBLIC_PHYSICAL_NETWORK:=public}"
: "${OVS_PHYSICAL_BRIDGE:=br-ex}" "${PUBLIC_BRIDGE:=br-ex}"
: "${OVS_BRIDGE:=br-int}" "${OVS_TUNNEL_BRIDGE:=br-tun}"
: "${OVN_BRIDGE_MAPPINGS:=$PHYSICAL_NETWORK:$PUBLIC_BRIDGE}"
: "${Q_ML2_TENANT_NETWORK_TYPE:=geneve}"
: "${Q_ML2_PLUGIN_MECHANISM_DRIVERS:=ovn}"
if [[ $Q_AGENT == ovn ]]; then
    : "${Q_ML2_PLUGIN_TYPE_DRIVERS:=local,flat,vlan,geneve}"
    : "${ML2_L3_PLUGIN=ovn-router}"
fi
: "${ML2_L3_PLUGIN=router}"

# These two overrule the user.
if [[ $Q_DVR_MODE != legacy ]]; then
    Q_ML2_PLUGIN_MECHANISM_DRIVERS=openvswitch,l2population
fi
case $Q_ML2_TENANT_NETWORK_TYPE:$ENABLE_TENANT_TUNNELS in
    gre:* | vxlan:*) Q_TUNNEL_TYPES=$Q_ML2_TENANT_NETWORK_TYPE ;;
    *:True) Q_TUNNEL_TYPES=gre ;;
esac

# put SECTION OPTION=VALUE. As in DevStack, only the first word is written.
function put {
    if [[ -n ${2:-} ]]; then
        ML2_VALUES+=("$1" "${2%%=*}" "${2#*=}")
    fi
}

function configure_agent {
    if [[ $OVS_ENABLE_TUNNELING == True ]]; then
        put ovs local_ip=127.0.0.1
    fi
    : "${OVS_BRIDGE_MAPPINGS:=$PHYSICAL_NETWORK:$OVS_PHYSICAL_BRIDGE}"
    put ovs bridge_mappings=$OVS_BRIDGE_MAPPINGS
    put agent tunnel_types=$Q_TUNNEL_TYPES
}

function configure_server {
    local types=$Q_ML2_TENANT_NETWORK_TYPE flat=$PHYSICAL_NETWORK,
    local ranges=$PHYSICAL_NETWORK${TENANT_VLAN_RANGE:+:$TENANT_VLAN_RANGE}
    case $types:$ENABLE_TENANT_TUNNELS:$ENABLE_TENANT_VLANS in
        local:True:*) types=gre ;;
        local:*:True) types=vlan ;;
        local:*) types= ;;
    esac
    if [[ $PUBLIC_PHYSICAL_NETWORK != "$PHYSICAL_NETWORK" ]]; then
        flat+=$PUBLIC_PHYSICAL_NETWORK,
    fi
    ranges=network_vlan_ranges=${ML2_VLAN_RANGES:-$ranges}

    put ml2 mechanism_drivers=$Q_ML2_PLUGIN_MECHANISM_DRIVERS
    if [[ -n $Q_ML2_PLUGIN_TYPE_DRIVERS ]]; then
        put ml2 type_drivers=$Q_ML2_PLUGIN_TYPE_DRIVERS
    fi
    put ml2 ${Q_SRV_EXTRA_OPTS:-${types:+tenant_network_types=$types}}
    put ml2_type_flat ${Q_ML2_PLUGIN_FLAT_TYPE_OPTIONS:-flat_networks=$flat}
    put ml2_type_vlan ${Q_ML2_PLUGIN_VLAN_TYPE_OPTIONS:-$ranges}
    if [[ $Q_DVR_MODE != legacy ]]; then
        put agent tunnel_types=vxlan
        put agent l2_population=True
    fi
}

function configure_ml2 {
    ML2_VALUES=()
    if [[ $Q_AGENT == openvswitch ]]; then
        configure_agent
    fi
    configure_server
    iniset "/$Q_PLUGIN_CONF_FILE" "${ML2_VALUES[@]}"
}
