#!/bin/bash
# shellcheck disable=SC1090,SC1091,SC2034
# Stands in for stack.sh, unstack.sh and clean.sh: the same phases in the same
# order, with small versions of the helpers that the plugin calls.
#
# Usage: stand_in.sh stack|unstack|clean ROOT PLUGIN
# An empty PLUGIN gives the stack that DevStack makes by itself.

ACTION=$1 ROOT=$2 PLUGIN=$3
TOP_DIR=$ROOT DEVSTACK_PLUGINS=,segdel

function load {
    [[ -z $PLUGIN ]] || source "$PLUGIN/devstack/$1" "${@:2}"
}

function die {
    echo "${*:2}" >&2
    exit 1
}

# iniset FILE (SECTION OPTION VALUE)...: it appends, and the last value wins.
function iniset {
    printf '[%s]\n%s = %s\n' "${@:2}" >>"$1"
}

function iniget {
    grep -FxA1 "[$2]" "$1" | sed -n "s/^$3 = //p" | tail -n 1
}

function is_service_enabled {
    local service
    for service in "$@"; do
        if [[ ,$ENABLED_SERVICES, == *,$service,* ]]; then
            return 0
        elif [[ $service == neutron && ,$ENABLED_SERVICES == *,q-* ]]; then
            return 0
        fi
    done
    return 1
}

function enable_service {
    local service
    for service in "$@"; do
        if [[ ,$DISABLED_SERVICES,$ENABLED_SERVICES, != *,$service,* ]]; then
            ENABLED_SERVICES+=,$service
        fi
    done
}

function disable_service {
    local service list=,$ENABLED_SERVICES,
    for service in "$@"; do
        list=${list//,$service,/,}
        DISABLED_SERVICES+=,$service
    done
    list=${list#,}
    ENABLED_SERVICES=${list%,}
}

function run_process {
    if is_service_enabled "$1"; then
        echo "$2" >"$ROOT/running/$1"
    fi
}

function stop_process {
    if is_service_enabled "$1"; then
        rm -f "$ROOT/running/$1"
    fi
}

function setup_develop {
    echo "$1" >"$ROOT/installed"
}

function neutron_service_plugin_class_add {
    Q_SERVICE_PLUGIN_CLASSES+=,$1
}

# Only ovs-vsctl is run with sudo. A bridge is a file of its arguments.
function sudo {
    [[ -e $ROOT/switch-is-up ]] || return 1
    case "$*" in
        *" get Open_vSwitch"*) cat "$ROOT/etc/ovn" 2>/dev/null || echo ;;
        *:hostname=*) cut -d= -f2 <<<"$5" >"$ROOT/etc/chassis" ;;
        *" set Open_vSwitch"*) cut -d= -f2 <<<"$5" >"$ROOT/etc/ovn" ;;
        *br-exists*) [[ -e $ROOT/bridges/$3 ]] ;;
        *add-br*) echo "$*" >"$ROOT/bridges/$3" ;;
        *find*) (cd "$ROOT/bridges" && grep -ls -- "${*: -1}" -- *) ;;
        *del-br*) rm "$ROOT/bridges/${*: -1}" ;;
    esac
}

# Only Heat's plugin and ours call it. There are flavors only with Nova, and
# router1 is one of the initial networks.
function openstack {
    case "$*" in
        *flavor*) is_service_enabled n-api ;;
        *router1*) [[ ${NEUTRON_CREATE_INITIAL_NETWORKS:-True} == True ]] ;;
    esac
}

function get_meta_section_files {
    [[ ! -e $1 ]] || sed -n "s/^\[\[$2|\(.*\)\]\]$/\1/p" "$1"
}

function get_meta_section {
    awk -v head="[[$2|$3]]" '/^\[\[/ { on = $0 == head; next } on' "$1"
}

function load_libraries {
    source "$(dirname "$0")/stand_in_ml2.sh"
    Q_SERVICE_PLUGIN_CLASSES=$ML2_L3_PLUGIN
    TEMPEST_PLUGINS=${TEMPEST_PLUGINS:-0}
    INSTALL_TEMPEST=True
    NEUTRON_DIR=$ROOT/neutron
    NEUTRON_BIN_DIR=$ROOT/bin
    NEUTRON_CONF_DIR=$ROOT/etc
    NOVA_CONF=$ROOT/etc/nova.conf
    NEUTRON_CONF=$ROOT/etc/neutron.conf
    Q_PLUGIN_CONF_FILE=${ROOT#/}/etc/ml2_conf.ini
    TEMPEST_DIR=$ROOT/tempest
    TEMPEST_CONFIG=$ROOT/etc/tempest.conf
    load settings
}

function run_phase {
    local plugin
    for plugin in ${DEVSTACK_PLUGINS//,/ }; do
        if [[ $plugin != heat ]]; then
            load plugin.sh "$@"
        elif [[ $* == "stack test-config" ]]; then
            openstack flavor create m1.heat_int
            openstack router add subnet router1 heat-subnet
            iniset "$TEMPEST_CONFIG" service_available heat True
        fi
    done
}

function stack {
    set -o errexit
    load override-defaults
    load_libraries
    run_phase stack pre-install
    mkdir -p "$ROOT"/{etc,running,bridges}
    touch "$ROOT/switch-is-up"
    run_phase stack install
    rm -f "$ROOT"/etc/*
    configure_ml2
    run_phase stack post-config
    iniset "$NEUTRON_CONF" DEFAULT service_plugins "$Q_SERVICE_PLUGIN_CLASSES"
    if [[ $Q_AGENT == ovn ]] && openstack router show router1; then
        echo "\"$OVN_BRIDGE_MAPPINGS\"" >"$ROOT/etc/ovn"
    fi
    run_phase stack extra
    iniset "$TEMPEST_CONFIG" network-feature-enabled api_extensions router
    run_phase stack test-config
    iniset "$ROOT/etc/variables" shell services "$ENABLED_SERVICES" \
        shell agent "$Q_AGENT" shell tempest_plugins "$TEMPEST_PLUGINS"
}

ENABLED_SERVICES=key,ovn-controller,ovn-northd,ovs-vswitchd,ovsdb-server
ENABLED_SERVICES+=,q-svc,q-ovn-agent,rabbit,tempest,mysql
source "$ROOT/localrc"

case $ACTION in
    stack)
        stack
        ;;
    unstack)
        load override-defaults
        load_libraries
        run_phase unstack
        if [[ $Q_AGENT == ovn && $SKIP_STOP_OVN != True ]]; then
            rm -f "$ROOT/switch-is-up"
        fi
        ;;
    clean)
        bash "$0" unstack "$ROOT" "$PLUGIN"
        load_libraries
        run_phase clean
        ;;
esac
