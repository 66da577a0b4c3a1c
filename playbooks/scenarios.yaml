---
- name: Run DevStack
  hosts: all
  roles:
    - orchestrate-devstack

- name: Run and judge the scenarios
  hosts: tempest
  vars:
    segdel_tempest_dir: "{{ devstack_base_dir | default('/opt/stack') }}/tempest"
    segdel_state: >-
      {{ devstack_localrc.SEGDEL_NEUTRON_STATE | default('', true) | string
         | trim | lower | default('patched', true) }}
    # Reading one key of devstack_localrc renders them all, and DevStack's
    # PUBLIC_BRIDGE_MTU refers to this. Nothing in this play uses the value.
    external_bridge_mtu: 0
  roles:
    - setup-tempest-run-dir
    - setup-tempest-data-dir
    - acl-devstack-files
  tasks:
    - name: Run Tempest, whose exit status is not the verdict
      block:
        - name: Run Tempest
          ansible.builtin.include_role:
            name: run-tempest
      rescue:
        - name: Go on to the verdict
          ansible.builtin.debug:
            msg: Tempest failed. The next task decides whether it should have.

    - name: Judge the run
      become: true
      become_user: tempest
      ansible.builtin.shell:
        chdir: "{{ segdel_tempest_dir }}"
        cmd: |
          # stestr writes its errors to standard output.
          .tox/tempest/bin/stestr last --subunit > segdel.subunit ||
              { cat segdel.subunit >&2; exit 2; }
          .tox/tempest/bin/segdel judge --config etc/tempest.conf \
              --state {{ segdel_state | quote }} segdel.subunit
      changed_when: false
