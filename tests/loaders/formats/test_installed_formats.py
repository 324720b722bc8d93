"""Formats from other packages."""

import subprocess
import sys
from pathlib import Path

from ...support import plugin
from ...support.server import PROJECT

COMMAND = [sys.executable, "-m", "episode_browser"]


def run(*command, env=None):
    return subprocess.run(command, capture_output=True, text=True, env=env, cwd=PROJECT)


def test_the_worked_example(tmp_path):
    plugin.assert_is_read_by(COMMAND, tmp_path, PROJECT)


def test_a_broken_one_is_named_and_costs_no_other(tmp_path, originals):
    environment = plugin.install(tmp_path / "site", "import absent_library")
    refused = run(*COMMAND, "info", plugin.write_walks(tmp_path / "walks"), env=environment)
    assert refused.returncode == 2
    assert "The installed format walks cannot be used (ModuleNotFoundError" in refused.stderr
    assert run(*COMMAND, "info", originals / "v2", env=environment).returncode == 0


def test_the_example_of_the_first_release():
    done = run(sys.executable, "-c", Path(__file__).with_name("former_example.py").read_text(encoding="utf-8"))
    assert (done.returncode, done.stderr) == (0, "")


def test_the_other_names_that_it_offered():
    imports = """
from loaders import BrokenCamera, Flaw
from loaders.arrays import Assembly, Stored
from loaders.frames import VideoCamera
from loaders.hdf5 import HdfFile
from loaders.tables import ParquetFile
print(Flaw("It is cut off.", "checksum", 3).kind)
"""
    done = run(sys.executable, "-c", imports)
    assert (done.stdout, done.stderr) == ("checksum\n", "")
