import shutil

import pytest
from hypothesis import settings

from episode_browser.analysis.scan import workers

from .support.formats import formats  # noqa: F401 (a fixture)
from .support.isolation import isolate
from .support.lerobot import write_v2, write_v3
from .support.remote import cold, google, hub, web  # noqa: F401 (fixtures)

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    isolate(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session", autouse=True)
def _scans_at_the_usual_priority():
    """At the lowest, they stand still while other tests fill the cores."""
    workers.BACKGROUND_NICENESS = 0


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """A folder of two sound datasets, which no test may change."""
    folder = tmp_path_factory.mktemp("originals")
    write_v2(folder / "v2")
    write_v3(folder / "v3")
    return folder


@pytest.fixture
def v2(originals, tmp_path):
    return shutil.copytree(originals / "v2", tmp_path / "v2")


@pytest.fixture
def v3(originals, tmp_path):
    return shutil.copytree(originals / "v3", tmp_path / "v3")
