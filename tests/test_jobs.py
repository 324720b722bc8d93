"""Background work says how it ended, and an unexpected failure leaves its traceback in the log file."""

import os
import subprocess
import sys
import threading

import pytest
from starlette.testclient import TestClient

from episode_browser import check_dataset, diagnostics, open_dataset
from episode_browser.analysis.checks import CHECKS
from episode_browser.jobs import CancelledError, Job
from episode_browser.server.routes import api_app
from episode_browser.server.state import Workspace
from episode_browser.server.state.datasets import OpenDatasets
from episode_browser.settings import Settings
from loaders.errors import DatasetError
from loaders.sources.activity import current_activity


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/logs/episode-browser.log"


def divide_by_zero(*_):
    return 1 / 0


def finished(work):
    job = Job("export")
    job.start(work).exception()
    assert job.ended.is_set()
    return job


def test_progress_and_result():
    job, seen = Job("export"), []
    job.on_progress = lambda: seen.append((job.phase, job.done, job.total))

    def work():
        job.begin("Writing", 5)
        job.advance()
        job.advance(4)
        return current_activity()

    assert job.start(work).result() is job.activity
    assert (job.state, job.failure) == ("done", None)
    assert seen == [("Writing", 0, 5), ("Writing", 1, 5), ("Writing", 5, 5)]


def test_cancelling_ends_it_at_the_next_step_and_is_no_failure(log):
    job, may_go_on = Job("export"), threading.Event()
    outcome = job.start(lambda: [may_go_on.wait(), job.advance(), job.advance()])
    assert job.state == "running"
    job.cancelled.set()
    may_go_on.set()
    assert isinstance(outcome.exception(), CancelledError)
    assert (job.state, job.done, job.failure, log.exists()) == ("cancelled", 1, None, False)


def test_bad_data_is_not_called_a_bug(log):
    def work():
        raise DatasetError("a.mp4", "it is empty", "Copy it again.")

    job = finished(work)
    assert (job.state, job.failure, log.exists()) == ("failed", "a.mp4: it is empty. Copy it again.", False)


def test_a_bug_names_the_log_file_which_has_the_traceback(log, tmp_path, capsys):
    job = finished(divide_by_zero)
    assert job.failure.startswith("The export failed unexpectedly (ZeroDivisionError: division by zero).")
    assert log.name in job.failure
    assert str(tmp_path) not in job.failure
    assert "in divide_by_zero\n    return 1 / 0" in log.read_text()
    assert log.parent.stat().st_mode & 0o077 == 0
    assert capsys.readouterr().err == ""
    listed = subprocess.run([sys.executable, "-m", "episode_browser", "cache"], capture_output=True, text=True)
    assert str(log) in listed.stdout


def test_a_log_that_cannot_be_written_is_not_named(log):
    log.parents[1].write_text("a file in place of the cache folder")
    failure = finished(divide_by_zero).failure
    assert ("--verbose" in failure, log.name in failure) == (True, False)


def test_the_log_does_not_grow_without_end(log, monkeypatch):
    monkeypatch.setattr(diagnostics, "LARGEST_LOG", 5000)
    for _ in range(100):
        finished(divide_by_zero)
    assert 0 < sum(file.stat().st_size for file in log.parent.iterdir()) <= 10_000


def test_a_check_that_crashes_is_logged(log, v2, monkeypatch):
    monkeypatch.setattr(CHECKS[-1], "measure", divide_by_zero)
    assert any(log.name in finding.message for finding in check_dataset(open_dataset(v2)))
    assert "in divide_by_zero" in log.read_text()


def test_verbose_prints_the_log_and_leaves_the_output_alone(originals):
    def run(*words):
        command = [sys.executable, "-m", "episode_browser", "info", *map(os.fspath, words), "--json"]
        return subprocess.run(command, capture_output=True, text=True)

    quiet, verbose = run(originals / "v2"), run(originals / "v2", "--verbose")
    assert (quiet.stderr, verbose.stdout) == ("", quiet.stdout)
    assert f"Opened {originals / 'v2'} as lerobot" in verbose.stderr
    assert "Traceback" in run(originals / "nowhere", "--verbose").stderr


def test_a_route_that_crashes_is_logged(log, v2, monkeypatch):
    monkeypatch.setattr(OpenDatasets, "as_linked", divide_by_zero)
    client = TestClient(api_app(Workspace(Settings())), raise_server_exceptions=False)
    answer = client.get("/open", params={"source": str(v2)}, headers={"X-Episode-Browser": "1"})
    assert (answer.status_code, log.name in answer.text) == (500, True)
    assert "in divide_by_zero" in log.read_text()
