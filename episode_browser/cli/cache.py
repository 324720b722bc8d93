"""`episode-browser cache`."""

import click

from ..analysis.scan.store import store_path, stored_bytes
from ..diagnostics import log_file
from ..formatting import printable, size_text
from ..loaders.formats import decoded_logs
from ..loaders.sources import disk_cache
from .common import errors_as_failure


@click.command()
@click.option("--clear", is_flag=True, help="Empty the cache.")
def cache(*, clear: bool) -> None:
    """Show what is cached of remote datasets, scans and galleries."""
    from ..server.state import previews, thumbnails

    with errors_as_failure():
        remote = disk_cache().disk
        sizes = remote.usage(clear=clear)
        scans = stored_bytes(clear=clear)
        pictures, logs = (sum(each.usage(clear=clear).values()) for each in (thumbnails.pieces(), decoded_logs()))
        previewed = previews.make_room(0 if clear else None)
    for origin, size in sizes.items():
        print(f"{size_text(size):>8}  {printable(origin)}")
    print(f"{size_text(sum(sizes.values()))} of at most {size_text(remote.limit)} in {remote.path}")
    if scans:
        print(f"{size_text(scans)} of measurements from scans in {store_path()}")
    if pictures:
        print(f"{size_text(pictures)} of thumbnails")
    if logs:
        print(f"{size_text(logs)} of signals from large logs")
    if previewed:
        print(f"{size_text(previewed)} of previews of exports")
    if log_file().exists():
        print(f"Unexpected failures are logged in {log_file()}")
