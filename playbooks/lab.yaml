---
- name: Prove the Neutron that Zuul checked out
  hosts: all
  vars:
    segdel_sources: >-
      {{ zuul.projects.values() | list | items2dict('short_name', 'src_dir') }}
    segdel_cache: "{{ ansible_user_dir }}/.cache/segdel"
    segdel_logs: "{{ ansible_user_dir }}/zuul-output/logs"
  tasks:
    - name: Make the folder that Zuul collects
      ansible.builtin.file:
        path: "{{ segdel_logs }}"
        state: directory
        mode: "0755"

    - name: Prove, and keep the logs of a lab that failed
      become: true
      block:
        - name: Run segdel prove
          ansible.builtin.command:
            chdir: "{{ ansible_user_dir }}"
            argv: >-
              {{ [segdel_sources['neutron-segdel-tempest'] ~ '/tools/segdel',
                  'prove', '--tree', segdel_sources['neutron'],
                  '--constraints',
                  segdel_sources['requirements'] ~ '/upper-constraints.txt',
                  '--json', segdel_logs ~ '/segdel.json']
                 + segdel_prove_options }}
          environment:
            SEGDEL_CACHE_DIR: "{{ segdel_cache }}"
          changed_when: false
      always:
        - name: Collect the labs' logs
          ansible.builtin.shell:
            cmd: |
              [ -d {{ segdel_cache | quote }}/logs ] || exit 0
              cp -r {{ segdel_cache | quote }}/logs {{ segdel_logs | quote }}/labs
              chmod -R a+rX {{ segdel_logs | quote }}/labs
          changed_when: false
