#!/bin/bash
# DevStack sources this once for each phase, after "settings".

case "$1 ${2:-}" in
    "stack pre-install")
        segdel_check_settings
        ;;
    "stack install")
        segdel_choose_drivers
        segdel_set_neutron_state
        segdel_add_tempest_plugin
        ;;
    "stack post-config")
        segdel_configure_ml2
        segdel_configure_nova
        segdel_create_bridge
        segdel_configure_sriov_agent
        ;;
    "stack extra")
        _segdel_map_ovn_bridge
        segdel_start_sriov_agent
        _segdel_skip_heat_test_config
        ;;
    "stack test-config")
        segdel_configure_tempest
        ;;
    "unstack "*)
        segdel_stop_sriov_agent
        _segdel_delete_ovn_bridges
        ;;
    "clean "*)
        segdel_delete_bridges
        segdel_restore_neutron
        ;;
esac
