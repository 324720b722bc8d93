"""`episode-browser insights`, and the report of `check`."""

import json
from html.parser import HTMLParser

import pytest

from episode_browser import check_dataset, measure_dataset, open_dataset

from ..support import atari
from ..support import lerobot as make
from ..support.recordings import teleoperated, write_teleoperated
from .test_commands import run

MARKUP = '<script>alert("[red]")</script>'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    recordings = [teleoperated(seed, lag=3, head=30 * (seed == 1), steps=100) for seed in range(4)]
    recordings[2]["state"][:, 0] = 0.25
    root = write_teleoperated(tmp_path_factory.mktemp("arm") / "arm", recordings, [make.FRONT])
    for name in "action", "observation.state":
        make.edit_feature(root, name, names=[MARKUP, *"bcde", "gripper"])
    return root


def test_insights_as_json_and_for_people(root):
    found = json.loads(run("insights", root, "--json").stdout)
    assert found["lag_steps"] == 3
    trims = {episode["episode"]: episode["suggested_trim"] for episode in found["episodes"]}
    assert trims == {0: None, 1: pytest.approx([30, 129], abs=1), 2: None, 3: None}
    printed = run("insights", root).stdout
    assert "Lag from action to state: 3 steps (0.15 s)" in printed
    assert "Discrete actions: not available" in printed


def test_the_meanings_are_given_to_programs_and_to_people(root):
    rows = json.loads(run("insights", root, "--json").stdout)["meanings"]
    of_action = [(row["columns"], row["kind"], row["closed"]) for row in rows if row["field"] == "action"]
    assert of_action == [([0, 1, 2, 3, 4], "position", None), ([5], "gripper", "low")]
    assert measure_dataset(open_dataset(root)).overall["meanings"] == rows
    assert "What the numbers mean" in run("insights", root).stdout


def test_subsets_are_compared_and_a_broken_one_hides_no_other(tmp_path):
    for game, lengths in ("atari-pong", [4, 6]), ("atari-qbert", [3]), ("atari-zaxxon", [3]):
        atari.write_shards(tmp_path / game, atari.jat_table(lengths), count=1)
    make.cut(atari.shard_path(tmp_path / "atari-zaxxon", 0, 1), 40)
    subsets = json.loads(run("insights", tmp_path, "--all-subsets", "--json").stdout)["subsets"]
    assert [(each["subset"], each.get("scanned"), "failure" in each) for each in subsets] == [
        ("atari-pong", 2, False),
        ("atari-qbert", 1, False),
        ("atari-zaxxon", None, True),
    ]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def test_the_report_holds_its_pictures_and_runs_nothing(root, tmp_path):
    assert run("check", root, "--report", tmp_path / "report.html").returncode == 0
    page = Parsed((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert f"Episode 2: observation.state[{MARKUP}] stays at 0.25" in page.text
    assert "What to do: Drop the episode" in page.text
    assert not {"script", "link"} & {tag for tag, _ in page.tags}
    kinds = {attributes["src"].partition(";")[0] for tag, attributes in page.tags if tag == "img"}
    assert kinds == {"data:image/svg+xml", "data:image/jpeg"}


def test_a_report_that_could_not_be_saved_is_refused_before_the_scan(root, tmp_path):
    (tmp_path / "reviews.json").write_text("mine")
    for name, cause in ("missing/report.html", "folder does not exist"), ("reviews.json", "not an HTML file"):
        result = run("check", root, "--report", tmp_path / name)
        assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True)
    assert (tmp_path / "reviews.json").read_text() == "mine"


def test_check_dataset(root):
    findings = [each for each in check_dataset(open_dataset(root)) if each.severity != "note"]
    assert [(each.check, each.episode, each.field) for each in findings] == [("dead-joint", 2, "observation.state")]
