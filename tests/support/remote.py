"""Fixtures that point the product at the stand-ins, with an empty cache and no waiting between attempts."""

import subprocess
import sys
import threading

import pytest

from loaders.sources.memory_cache import clear_caches
from loaders.sources.remote import connecting, retries

from .hub import GoogleStorage, Hub
from .server import PROJECT
from .web import Server


def settle():
    """Waits for prefetching, so that counts include it."""
    while busy := [thread for thread in threading.enumerate() if thread.name in ("fetch", "prefetch")]:
        busy[0].join()


def restart():
    """Forgets all that a new process would not know."""
    from loaders.readers.frames.decoder import DECODERS

    settle()
    DECODERS.clear()
    connecting._CONNECTIONS.clear()
    clear_caches()


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], cwd=PROJECT, **options)


@pytest.fixture
def cold(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(folder))
    monkeypatch.setattr(retries.RETRY_SETTINGS, "first_pause_s", 0.001)
    monkeypatch.setattr(retries.RETRY_SETTINGS, "rest_s", 0)
    restart()
    yield folder
    restart()


@pytest.fixture
def web(cold, tmp_path):
    """Serves `tmp_path`."""
    with Server(tmp_path) as server:
        yield server


@pytest.fixture
def hub(cold, monkeypatch):
    from huggingface_hub import constants

    with Hub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        yield server


@pytest.fixture
def google(cold, tmp_path, monkeypatch):
    """Each folder in `tmp_path` is a bucket."""
    with GoogleStorage(tmp_path) as server:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.url)
        yield server
