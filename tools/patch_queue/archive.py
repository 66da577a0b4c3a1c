"""Write the queue so that every text that it has had can still be undone."""

import pathlib

from neutron_segdel.patch.commits import archive
from neutron_segdel.patch.commits import ranges
from neutron_segdel.patch.commits import series


def write_queue(texts: dict[pathlib.Path, str]) -> None:
    before = {series.load(path): path.read_bytes()
              for path in series.QUEUE.glob('*/*/*.patch')}
    for path, text in texts.items():
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f'Wrote {path}')
    for cached in (series.load, series.patch_files, archive.known):
        cached.cache_clear()

    listed = {path for each in ranges.ALL for path in series.patch_files(each)}
    for path in list(series.QUEUE.glob('*/*/*.patch')):
        if path.resolve() not in listed:
            path.unlink()
            print(f'Removed {path}')
    for commit, old in before.items():
        if commit.digest not in archive.known():
            folder = archive.FOLDER / commit.topic
            folder.mkdir(exist_ok=True)
            (folder / f'{commit.name}-{commit.digest}.patch').write_bytes(old)
    for each in ranges.ALL:
        digests = [commit.digest for commit in series.queued(each)]
        if [digests] != archive.history(each.name)[-1:]:
            with archive.LOG.open('a') as log:
                print(each.name, *digests, file=log)
