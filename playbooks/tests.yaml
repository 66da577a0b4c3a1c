---
- name: Run the project's own tests
  hosts: all
  tasks:
    - name: Run tools/test
      become: true
      ansible.builtin.command:
        chdir: "{{ ansible_user_dir }}/{{ zuul.project.src_dir }}"
        argv: "{{ ['tools/test'] + segdel_test_options }}"
      changed_when: false
