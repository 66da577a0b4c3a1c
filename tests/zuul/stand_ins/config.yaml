---
- pipeline:
    name: check
    manager: independent

- pipeline:
    name: gate
    manager: dependent

- job:
    name: base
    parent: null
    run: playbooks/stand-in.yaml

- job:
    name: tox
