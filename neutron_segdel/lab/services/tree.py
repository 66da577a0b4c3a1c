"""The lab's own copy of Neutron, in the state that was asked for."""

import hashlib
import os
import pathlib
import shlex
import shutil
import subprocess
import tempfile

from neutron_segdel.console import errors
from neutron_segdel.lab import cache
from neutron_segdel.lab import places
from neutron_segdel.lab import runtime
from neutron_segdel.lab import spec as specs
from neutron_segdel.lab.sources import metadata as metadata_files
from neutron_segdel.lab.sources import source as sources
from neutron_segdel.patch import states
from neutron_segdel.patch import wording
from neutron_segdel.patch.commits import topics
from neutron_segdel.patch.tree import applier
from neutron_segdel.patch.tree import files
from neutron_segdel.patch.tree import inspection

NAME = 'neutron-tree'
STAGE = places.ROOT / 'stage'
# The first lines are also shell, since a "#!" line cannot take every path.
SCRIPT = """\
#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import importlib, functools, sys
main = functools.reduce(getattr, {attribute!r}.split('.'),
                        importlib.import_module({module!r}))
if __name__ == '__main__':
    sys.exit(main())
"""
TOOLS = {'gunicorn': 'gunicorn.app.wsgiapp:run',
         'privsep-helper': 'oslo_privsep.daemon:helper_main'}


def start(lab: runtime.Lab) -> None:
    stage(lab)
    install()
    if isinstance(lab.source, sources.Release):
        # Over the installed one, which other labs share.
        lab.run(NAME, 'mount', '--bind', places.TREE / 'neutron',
                lab.source.root / 'neutron')


def stage(lab: runtime.Lab) -> None:
    """Make a new copy, and leave the one in use alone."""
    source = lab.source
    shutil.rmtree(STAGE, ignore_errors=True)
    (STAGE / 'neutron').mkdir(parents=True)
    lab.run(NAME, 'cp', '--recursive', '--preserve=timestamps',
            '--no-preserve=mode', '--dereference', '--target-directory',
            STAGE / 'neutron', *(
                entry for entry in (source.root / 'neutron').iterdir()
                if entry.name not in ('tests', 'locale')))
    if isinstance(source, sources.Tree):
        _compile(lab, source)
        _write_metadata(metadata_files.read(source.root),
                        source.program('python'))
    if lab.spec.state != states.AS_IS:
        applier.save(*plan(STAGE, lab.spec))


def plan(root: pathlib.Path,
         spec: specs.Spec) -> tuple[files.Tree, files.Tree]:
    """Return the tree as it is, and as the lab needs it.

    A topic that this lab never runs need not fit.
    """
    found = inspection.of(root)
    is_used = {topics.DELETE: True, topics.DHCP: 'ovn' not in spec.extras,
               topics.PLACEMENT: 'nova' in spec.extras,
               topics.OVN: 'ovn' in spec.extras}
    only = [name for name, topic in found.topics.items()
            if spec.state == states.PATCHED and topic.commits and
            (is_used[name] or not topic.misfit)]
    try:
        return found.tree, applier.plan(found, spec.state, only).result.tree
    except applier.Blocked as blocked:
        raise errors.SegdelError(f'{wording.refusal(*blocked.args)}\n'
                                 'Or run it with --state as-is') from None


def install() -> None:
    shutil.rmtree(places.TREE, ignore_errors=True)
    STAGE.rename(places.TREE)


def _compile(lab: runtime.Lab, source: sources.Tree) -> None:
    """Find syntax errors, with last time's bytecode for unchanged files."""
    python = source.program('python')
    key = hashlib.sha256(bytes(source.root) + bytes(python.resolve()))
    saved = cache.folder('bytecode') / f'{key.hexdigest()[:12]}.tar'
    if saved.exists():
        lab.run(NAME, 'tar', '-xf', saved, '-C', STAGE)
    done = subprocess.run([python, '-E', '-W', 'ignore', '-m', 'compileall',
                           'neutron'], cwd=STAGE, capture_output=True,
                          text=True, errors='replace')
    if done.returncode:
        said = done.stdout.partition('\n***')[2].partition('\n\n')[0].strip()
        raise errors.SegdelError(
            f'{source.root} has a syntax error; mend it:\n  '
            + (said or done.stderr).replace('"neutron/',
                                            f'"{source.root}/neutron/'))
    if 'Compiling' in done.stdout:
        descriptor, scratch = tempfile.mkstemp(dir=saved.parent)
        os.close(descriptor)
        lab.run(NAME, 'tar', '-cf', scratch, '-C', STAGE, *(
            folder.relative_to(STAGE)
            for folder in STAGE.rglob('__pycache__')))
        os.replace(scratch, saved)


def _write_metadata(metadata: metadata_files.Metadata,
                    python: pathlib.Path) -> None:
    """Write the entry points and scripts that installing the tree would."""
    version = metadata.version or '0.0.0'
    info = STAGE / f'neutron-{version}.dist-info'
    info.mkdir()
    (info / 'METADATA').write_text(
        f'Metadata-Version: 2.1\nName: neutron\nVersion: {version}\n')
    (info / 'entry_points.txt').write_text(''.join(
        f'[{group}]\n' + ''.join(f'{name} = {target}\n'
                                 for name, target in entries.items())
        for group, entries in metadata.entry_points.items()))

    (STAGE / 'bin').mkdir()
    programs = {**TOOLS, **metadata.entry_points['console_scripts']}
    for name, target in programs.items():
        module, _, attribute = target.partition(':')
        script = STAGE / 'bin' / name
        script.write_text(SCRIPT.format(python=shlex.quote(str(python)),
                                        module=module, attribute=attribute))
        script.chmod(0o755)


SERVICE = runtime.Service(NAME, start)
