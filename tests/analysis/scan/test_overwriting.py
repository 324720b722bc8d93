"""A file that is overwritten in place, with its size and time kept, as `cp -p` and `rsync --inplace` leave it."""

import hashlib
import os

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.curation.stored import open_review_store

from ...support.overview import Page
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("cold", "data")


def write(path, middle):
    action = np.sin(np.arange(30.0)[:, None] * [0.1, 0.2])
    action[15] = middle
    np.savez(path, action=action)
    return path


def overwrite(path):
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # The disk's clock may be coarse.
        write(path, np.nan)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


@pytest.mark.parametrize("restarts", [True, False])
def test_it_is_scanned_and_shown_anew(tmp_path, restarts):
    (page := Page(file := write(tmp_path / "run.npz", 0.5))).scan()
    assert page.ids(finding="non-finite") == []
    player = page.player(0)
    overwrite(file)
    if restarts:
        restart()
    (page := Page(file)).scan()
    assert page.ids(finding="non-finite") == [0]
    assert page.player(0) != player


def test_reviews_know_the_files_as_they_were_stored_before_and_after_a_change_of_permissions(v3):
    dataset = open_dataset(v3)
    found = {path: (v3 / path).stat() if version else None for path, version in dataset.files.versions().items()}
    described = {
        path: each and f"FileInfo(size={each.st_size}, version='{each.st_size}-{each.st_mtime_ns}-{each.st_ino}')"
        for path, each in found.items()
    }
    as_stored = "[" + ", ".join(f"('{path}', {described[path]})" for path in sorted(described)) + "]"
    revision = f"files-{hashlib.sha256(as_stored.encode()).hexdigest()[:16]}"
    assert open_review_store(dataset).catalogue.revision == revision
    (v3 / "meta/info.json").chmod(0o400)
    assert open_review_store(open_dataset(v3)).catalogue.revision == revision
