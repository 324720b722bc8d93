"""The format of docs/adding-a-format.md, laid out as an installed package."""

import json
import os
import re
import subprocess

import numpy as np

from .server import PROJECT

MANUAL = (PROJECT / "docs/adding-a-format.md").read_text(encoding="utf-8")


def install(folder, code=None):
    group, name, target = re.search(r'entry-points\."(.+)"\]\n(\w+) = "(.+)"', MANUAL).groups()
    (record := folder / "walks-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: walks\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (folder / "walks.py").write_text(code or re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1])
    return os.environ | {"PYTHONPATH": str(folder), "EPISODE_BROWSER_CACHE": str(folder / "cache")}


def write_walks(folder):
    """The second has a NaN at step 2."""
    folder.mkdir()
    (folder / "walks.json").write_text(json.dumps({"walks": ["park", "beach"]}))
    for name, third in ("park", 4), ("beach", np.nan):
        np.array([[0, 0], [1, 2], [2, third]], "<f4").tofile(folder / f"{name}.xy")
        np.repeat(np.uint8([100, 120, 130]), 32**2).tofile(folder / f"{name}.grey")
    return folder


def assert_is_read_by(command, scratch, cwd):
    walks, environment = write_walks(scratch / "walks"), install(scratch / "site")

    def ask(*arguments):
        done = subprocess.run([*command, *arguments, walks, "--json"], capture_output=True, env=environment, cwd=cwd)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    assert [ask("info")[key] for key in ("format", "episodes")] == ["walks", 2]
    errors = [found for found in ask("check", "--frames")["findings"] if found["severity"] == "error"]
    assert [(found["check"], found["episode"], found["step"]) for found in errors] == [("non-finite", 1, 2)]
