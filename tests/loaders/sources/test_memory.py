"""The one budget of the caches in memory."""

import pytest

from episode_browser import DatasetError
from loaders.sources.memory_cache import MEMORY_VARIABLE, SHARES, ByteCache, set_memory_budget

from ...cli.test_commands import run


def test_the_shares_add_up_to_the_budget():
    assert sum(SHARES.values()) == 1000


@pytest.mark.parametrize(("size", "kept"), [("100MB", 2), ("0.25 gb", 5), ("1G", 8)])
def test_a_cache_keeps_to_its_share(monkeypatch, size, kept):
    monkeypatch.setenv(MEMORY_VARIABLE, "")
    set_memory_budget(size)
    cache = ByteCache("thumbnails", lambda _: 1_000_000)  # its share is a fiftieth
    for key in range(8):
        cache.put(key, "picture")
    assert [key for key in range(8) if cache.get(key)] == list(range(8 - kept, 8))


@pytest.mark.parametrize("size", ["lots", "5", "-1GB", "0", "99MB"])
def test_a_budget_that_cannot_be_meant(size):
    with pytest.raises(DatasetError, match="--memory"):
        set_memory_budget(size)


def test_the_command_takes_it(originals):
    assert run("check", originals / "v3", "--memory", "100MB", "--frames", "--again").returncode == 0
    refused = run("check", originals / "v3", "--memory", "lots")
    assert (refused.returncode, "Write it as 500MB" in refused.stderr) == (2, True)
