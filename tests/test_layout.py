"""The shape of the code, as docs/development.md draws it."""

import subprocess
import sys
from pathlib import Path

from .support.server import PROJECT


def test_imports_point_one_way():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
