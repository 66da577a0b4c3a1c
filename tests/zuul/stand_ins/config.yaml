---
- pipeline:
    name: check
    manager: independent

- pipeline:
    name: gate
    manager: dependent

- pipeline:
    name: periodic
    manager: independent

- job:
    name: base
    parent: null
    run: playbooks/stand-in.yaml

- job:
    name: tox
