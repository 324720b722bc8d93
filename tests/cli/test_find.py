"""`episode-browser find`."""

import csv
import io
import json
import os

from .test_commands import run


def test_own_columns_filter_sort_and_are_remembered(v2, tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", os.fspath(tmp_path / "data"))
    (file := tmp_path / "mine.csv").write_text("Episode;loss;who\n0;0,5;=1+1\n2;0,75;\x1b[2Jann\n3;inf;bo\n9;1;x\n")
    done = run("find", v2, "--columns", file, "--where", "loss > 0.3 and steps > 9", "--sort", "loss desc", "--json")
    rows = json.loads(done.stdout)["episodes"]
    assert [(row["episode"], row["steps"], row["loss"]) for row in rows] == [(2, 31, 0.75), (0, 20, 0.5)]
    assert "mine.csv: 1 row matches no episode: episode 9." in done.stderr

    (row,) = csv.DictReader(io.StringIO(run("find", v2, "--when", "step in (4, 5) and loss = 0.5", "--csv").stdout))
    assert (row["episode"], row["first"], row["last"], row["who"], row["tags"]) == ("0", "4", "5", "'=1+1", "[]")
    assert row["link"].endswith("&episode=0&step=4&range=4-5")

    text = run("find", v2, "--where", "who like '%ann'").stdout
    assert "?[2Jann" in text
    assert "1 episode." in text


def test_a_mistake_is_refused_with_the_nearest_name(v2):
    done = run("find", v2, "--where", "stepz > 3")
    assert (done.returncode, done.stdout) == (2, "")
    assert "The nearest is steps." in done.stderr
