"""`episode-browser reviews`."""

import json
import subprocess
import sys

import pytest

from ..support.editing import Take, write_takes
from ..support.server import PROJECT


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", str(tmp_path / "data"))
    write_takes(tmp_path / "set", [Take(0), Take(None), Take(None)])
    command = [sys.executable, "-m", "episode_browser", "reviews", tmp_path / "set"]
    return lambda *more: subprocess.run([*command, *more], cwd=PROJECT, capture_output=True, encoding="utf-8")


def test_it_imports_prints_and_warns(run, tmp_path):
    (file := tmp_path / "mine.csv").write_text("episode;verdict;note\n1;drop;müde\n0;keep;\n", encoding="utf-8")
    assert "Drops 1 episode.\nAdds 1 note.\nIt would change" in run("--import", file, "--dry-run").stderr
    assert json.loads(run().stdout)["reviews"] == []
    assert run("--import", file, "--author", "Ann").stderr.endswith("Changed the reviews of 2 episodes.\n")
    printed = json.loads(run().stdout)
    assert (printed["format_version"], printed["keep"], printed["reviews"][1]["author"]) == (3, [0, 2], "Ann")
    assert json.loads(run("--only-kept").stdout)["keep"] == [0]
    assert run("--csv").stdout.splitlines()[2].startswith("1,drop,müde,")
    write_takes(tmp_path / "set", [Take(0), Take(None)])
    assert "The keep list may hold 1 episode that you dropped" in run().stderr


def test_a_bad_file_is_named(run, tmp_path):
    failed = run("--import", tmp_path / "absent.csv")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (2, "", 1)
    assert "absent.csv: it cannot be read" in failed.stderr
