"""`episode-browser check --reviewed`."""

import json

import pytest

from episode_browser import check_dataset, open_dataset

from ..server.routes.test_findings import write_flawed
from ..support import lerobot as make
from ..support.overview import Page, data  # noqa: F401 (a fixture)
from .test_commands import run

pytestmark = pytest.mark.usefixtures("data")


@pytest.fixture
def root(tmp_path):
    """Episode 6 is broken and dropped, 1 is trimmed, and the finding of 2 is dismissed."""
    root = write_flawed(tmp_path / "flawed")
    make.v2_rows(root, 6).unlink()
    page = Page(root)
    page.review(6, verdict="drop")
    page.review(1, trim=[1, 159])
    page.review(2, dismiss="task-conflict")
    return root


def episodes_in(done):
    return sorted(each["episode"] for each in json.loads(done.stdout)["findings"] if each["severity"] != "note")


def test_reviews_are_followed_only_if_asked(root):
    plain, reviewed = run("check", root, "--json"), run("check", root, "--json", "--reviewed")
    assert (plain.returncode, episodes_in(plain)) == (1, [1, 2, 3, 5, 6, 7])
    assert (reviewed.returncode, episodes_in(reviewed)) == (0, [3, 5, 7])
    assert json.loads(reviewed.stdout)["left_out"] == {"dropped": 1, "fixed": 1, "dismissed": 1}
    findings = check_dataset(open_dataset(root), reviewed=True)
    assert sorted(each.episode for each in findings if each.severity != "note") == [3, 5, 7]


def test_the_text_and_the_report_say_what_is_left_out(root, tmp_path):
    printed = run("check", root, "--reviewed", "--report", tmp_path / "report.html").stdout
    for text in " ".join(printed.split()), (tmp_path / "report.html").read_text():
        assert "The reviews leave out 3 findings: 1 dropped, 1 fixed, 1 dismissed." in text
        assert ("Episode 3:" in text, "Episode 1:" in text, "Episode 6:" in text) == (True, False, False)
        assert "task-conflict" not in text  # It has not passed either.


def test_a_file_of_reviews_replaces_the_stored_ones(root, tmp_path):
    (file := tmp_path / "mine.csv").write_text("episode,verdict\n3,drop\n")
    done = run("check", root, "--json", "--reviews", file)
    assert (done.returncode, episodes_in(done)) == (1, [1, 2, 5, 6, 7])
    assert 3 not in {each.episode for each in check_dataset(open_dataset(root), reviews=file)}
    missing = run("check", root, "--reviews", tmp_path / "missing.json")
    assert (missing.returncode, "missing.json" in missing.stderr) == (2, True)
