"""The commands on a full disk, with nowhere to print, when they are ended, and among names that are not UTF-8."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from urllib.parse import quote

import numpy as np
import pytest
from click.testing import CliRunner

from episode_browser import open_dataset, read_reviews
from episode_browser.analysis.scan import workers
from episode_browser.cli.main import commands
from episode_browser.links import PastedLink

from ..support import lerobot as make
from ..support.clips import bare_stamps, clip, frames_of, link_to
from ..support.server import PROJECT

COMMAND = [sys.executable, "-m", "episode_browser"]
LATIN_1 = os.fsdecode(b"caf\xe9")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, and names of any bytes")


def run(*words, before=None, stdout=subprocess.PIPE):
    """`before` runs in the new process."""
    arguments = [*COMMAND, *map(str, words)]
    return subprocess.run(arguments, cwd=PROJECT, stdout=stdout, stderr=subprocess.PIPE, text=True, preexec_fn=before)


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture
def invoke(monkeypatch):
    """Runs a command in this process, and gives what it prints."""
    monkeypatch.setattr(workers, "core_count", lambda: 1)

    def output_of(*words):
        result = CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        return result.stdout

    return output_of


@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif", "report.html"])
def test_a_full_disk_is_named_and_the_earlier_file_stays(originals, tmp_path, name):
    (out := tmp_path / name).write_text("earlier")
    source = originals / "v3"
    words = ["check", source, "--report"] if name == "report.html" else ["clip", link_to(source, episode=2)]
    done = run(*words, out, before=room_for(500))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert f"{out}: it cannot be written (File too large)" in done.stderr
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")


def test_a_check_needs_no_room_at_all(v3):
    done = run("check", v3, "--json", before=room_for(0))
    assert (done.stderr, json.loads(done.stdout)["scanned"]) == ("", 5)


@on_linux
@pytest.mark.parametrize(
    ("fault", "cause"), [("full", "No space left"), ("closed", "Bad file descriptor"), ("unread", "Broken pipe")]
)
def test_lost_output_is_named_and_costs_nothing_else(originals, tmp_path, fault, cause):
    def spoil_the_output():
        if fault == "closed":
            os.close(1)
        elif fault == "full":
            os.dup2(os.open("/dev/full", os.O_WRONLY), 1)
        else:
            reading, writing = os.pipe()
            os.close(reading)
            os.dup2(writing, 1)

    done = run("check", originals / "v3", "--report", tmp_path / "report.html", before=spoil_the_output)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert f"Not all of the output could be written ({cause}" in done.stderr
    assert (tmp_path / "report.html").read_text().endswith("</html>\n")


def test_reviews_are_printed_although_messages_have_nowhere_to_go(originals):
    done = run("reviews", originals / "v3", before=lambda: os.close(2))
    assert (done.returncode, json.loads(done.stdout)["episodes"]) == (0, 5)


def test_a_terminated_clip_leaves_nothing(tmp_path):
    link = link_to(make.write_v2(tmp_path / "long", [600], cameras=(make.FRONT,)))
    (folder := tmp_path / "clips").mkdir()
    with subprocess.Popen(
        [*COMMAND, "clip", link, folder / "a.gif"], cwd=PROJECT, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not list(folder.iterdir()):
            time.sleep(0.01)
        process.terminate()
    assert (process.returncode, list(folder.iterdir())) == (-signal.SIGTERM, [])


def test_a_report_holds_no_path_of_this_machine(invoke, v3, tmp_path):
    os.truncate(make.v3_rows(v3, 1), 100)
    (v3 / "meta/episodes/chunk-000/file-999.parquet").write_text("broken")
    invoke("check", v3, "--report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "v3/data/chunk-000/file-001.parquet" in report
    assert "v3/meta/episodes/chunk-000/file-999.parquet" in report
    assert tmp_path.name not in report


def test_a_report_on_a_remote_dataset_has_links(invoke, web, v3, tmp_path):
    os.truncate(make.v3_rows(v3, 1), 100)
    invoke("check", f"{web.url}/v3", "--report", tmp_path / "report.html", "--app", "https://app.test")
    assert f'href="https://app.test/episode?source={web.url}/v3&amp;episode=2' in (tmp_path / "report.html").read_text()


@on_linux
def test_a_folder_whose_name_is_not_utf_8(invoke, v3, tmp_path):
    source = v3.rename(tmp_path / LATIN_1)
    make.v3_rows(source, 0).unlink()
    assert "caf?" in invoke("info", source)
    assert "episode?source=" in invoke("check", source, "--report", tmp_path / f"{LATIN_1}.html")
    assert json.loads(invoke("insights", source, "--json"))["source"] == str(source)
    (file := tmp_path / f"{LATIN_1}.json").write_text('{"format_version": 2, "reviews": [{"episode": 3, "task": "a"}]}')
    invoke("reviews", source, "--import", file)
    assert read_reviews(open_dataset(source))[3].task == "a"

    printed = json.loads(invoke("check", source, "--json"))["findings"][0]["link"].partition("&")[0]
    for link in printed, f"http://127.0.0.1:9/episode?source={quote(os.fsencode(source))}":
        frames = frames_of(clip(f"{link}&episode=3&cameras={make.FRONT}", tmp_path / "a.mp4", "--bare"))
        assert bare_stamps(frames[2]) == [(3, 2)]


@on_linux
def test_a_link_leads_to_a_file_whose_name_is_not_utf_8_and_not_to_its_like(invoke, tmp_path):
    for name, steps in (LATIN_1, 20), (os.fsdecode(b"caf\xe8"), 21), ("caf\ufffd", 22):
        np.savez(tmp_path / f"{name}.npz", action=np.full((steps, 2), np.nan))
    link = json.loads(invoke("check", tmp_path / f"{LATIN_1}.npz", "--json"))["findings"][0]["link"]
    assert len(open_dataset(PastedLink.parse(link).address.source)[0]) == 20
