"""Formats from other packages."""

import subprocess
import sys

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
