---
# Like Tempest, this fills the test repository and fails if a test did.
- name: Load the results of a run in a lab
  ansible.builtin.shell:
    chdir: "{{ devstack_base_dir }}/tempest"
    cmd: |
      .tox/tempest/bin/stestr load --force-init results.subunit > /dev/null
      .tox/tempest/bin/stestr failing --list
