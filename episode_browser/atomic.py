"""Makes a file or folder appear whole or not at all: it is written beside its place, and then moved there."""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

NAME_KEPT = 50  # characters, so that the draft's name stays within 255 bytes
_UNFINISHED = set[tuple[int, Path]]()
"""Each folder is listed with its process, since a forked one inherits the set."""


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """Gives the path to write, which replaces `target` if the block ends without an error. Raises OSError.

    A link is followed, and the permissions of an earlier file are kept. What is put beside the path is discarded.
    """
    target = Path(os.path.realpath(target))
    if target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # A device or a pipe must not be replaced.
        return
    with scratch_folder(target) as folder:
        yield (draft := folder / "draft")
        if draft.is_file():
            with draft.open("r+b") as file:
                os.fsync(file)  # Some disks say only now that they are full.
            with suppress(OSError):  # There may be no earlier file, or no permissions on this disk.
                shutil.copymode(target, draft)
        draft.replace(target)


def discard_drafts() -> None:
    """Deletes the unfinished drafts of a process that a signal is about to end."""
    for process, folder in list(_UNFINISHED):
        if process == os.getpid():
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch_folder(target: Path) -> Iterator[Path]:
    """Gives a hidden folder beside `target`, and deletes it afterwards.

    It also deletes the folders that killed writers of `target` left behind, which no longer hold their locks.
    """
    from filelock import FileLock  # It is slow to import, and most commands write nothing.

    prefix = f".{target.name[:NAME_KEPT]}.unfinished-"
    for lock in target.parent.glob(f"{glob.escape(prefix)}*/lock"):
        with suppress(OSError), FileLock(lock, timeout=0):
            shutil.rmtree(lock.parent, ignore_errors=True)
    folder = target.with_name(prefix + uuid4().hex[:12])
    _UNFINISHED.add(entry := (os.getpid(), folder))
    try:
        folder.mkdir()
        with FileLock(folder / "lock"):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _UNFINISHED.discard(entry)
