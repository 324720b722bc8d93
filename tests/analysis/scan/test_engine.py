"""What a scan stores, what it reads again, and how it takes faults of our own."""

import os
import shutil

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.analysis.checks import CHECKS
from episode_browser.analysis.checks.check import EpisodeCheck
from episode_browser.analysis.checks.episode_data import EpisodeData
from episode_browser.analysis.checks.rules.leaps import Jump
from episode_browser.analysis.scan import Depth, Scanner, engine, workers
from episode_browser.analysis.scan.store import store_path
from episode_browser.server.state import scans
from episode_browser.settings import Settings
from loaders.formats.lerobot import LeRobotDataset

from ...support import lerobot as make
from ...support.formats import CASES
from ...support.overview import Page, spoil
from ...support.recordings import write_arms
from ...support.remote import restart
from ...support.server import PROJECT

pytestmark = pytest.mark.usefixtures("cold", "data")
SPOILT = [("non-finite", 3, 50), ("wrap", 5, 70)]


def scan(source, depth=Depth.ROWS):
    """As a new process would."""
    restart()
    scanner = Scanner(open_dataset(source))
    if not scanner.store.meanings():
        list(scanner.settle_meanings())
    list(scanner.scan_all(depth))
    return scanner


def found(scanner):
    findings = scanner.results.snapshot().assessment.findings
    return [(finding.check, finding.episode, finding.step) for finding in findings if finding.severity != "note"]


@pytest.fixture
def reads(monkeypatch):
    """The positions of the LeRobot episodes that this process reads."""
    positions, read = [], LeRobotDataset._read
    monkeypatch.setattr(LeRobotDataset, "_read", lambda self, at, files: positions.append(at) or read(self, at, files))
    return positions


def test_a_second_start_on_2000_episodes_shows_their_findings_and_reads_none(tmp_path, reads):
    root = tmp_path / "many"
    make.write_v3(root, [12] * 2000, cameras=(), per_file={"data": 2000})
    values = np.random.default_rng(0).normal(size=(24_000, 3)).astype(np.float32)
    values[1234 * 12 + 5, 1] = np.nan
    make.put_column(make.v3_rows(root, 0), "action", values.tolist())
    (page := Page(root)).scan()
    before = page.get("overview")
    restart()
    reads.clear()
    (page := Page(root)).dataset_scan.begin()
    assert page.wait()["scanned"] == 2000
    assert page.ids(finding="non-finite") == [1234]
    assert page.get("overview")["checks"] == before["checks"]
    assert (reads, page.dataset_scan.scanner.episodes_read) == ([], 0)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("depth", [Depth.ROWS, Depth.FRAMES])
def test_every_format_is_restored_as_it_was_measured(formats, name, depth):
    first, second = (scan(formats / name, depth) for _ in range(2))
    assert (first.episodes_read, second.episodes_read) == (len(first.dataset), 0)
    measured, restored = (scanner.results.snapshot() for scanner in (first, second))
    assert restored.assessment.findings == measured.assessment.findings
    assert second.results.digests.tolist() == [episode.digest for episode in first.dataset]
    assert restored.statistics.lengths.tolist() == [len(episode) for episode in first.dataset]


def test_a_grown_dataset_has_only_its_new_episodes_measured(arms, tmp_path, reads):
    scan(arms)
    later = write_arms(tmp_path / "later", 10, (), spoil=spoil)
    shutil.copytree(later / "meta", arms / "meta", dirs_exist_ok=True)
    for episode in 8, 9:
        make.v2_rows(arms, episode).parent.mkdir(exist_ok=True)
        shutil.copy(make.v2_rows(later, episode), make.v2_rows(arms, episode))
    reads.clear()
    scanner = scan(arms)
    assert (found(scanner), scanner.episodes_read) == (SPOILT, 2)
    assert (sorted(reads[:10]), reads[10:]) == (list(range(10)), [8, 9])  # The meanings are inferred again first.


def test_a_mended_file_is_read_again(arms, tmp_path, reads):
    assert found(scan(arms)) == SPOILT
    shutil.copy(make.v2_rows(write_arms(tmp_path / "sound", 4, ()), 3), make.v2_rows(arms, 3))
    reads.clear()
    assert (found(scan(arms)), reads[8:]) == (SPOILT[1:], [3])  # The first eight give the meanings.


def test_a_file_that_was_missing_is_read_once_it_is_there(arms, tmp_path):
    make.v2_rows(arms, 1).rename(tmp_path / "away")
    assert ("unreadable", 1, None) in found(scan(arms))
    (tmp_path / "away").rename(make.v2_rows(arms, 1))
    assert found(scan(arms)) == SPOILT


def test_another_rate_or_threshold_has_all_read_again(arms, monkeypatch):
    scan(arms)
    make.edit_info(arms, fps=10)
    assert scan(arms).episodes_read == 8
    name, value = next(iter(Jump().thresholds.items()))
    monkeypatch.setattr(Jump, name, value * 2)
    assert scan(arms).episodes_read == 8


@pytest.mark.parametrize("damage", [b"", b"no database" * 999], ids=["emptied", "overwritten"])
def test_a_damaged_store_costs_only_time(arms, damage):
    scan(arms)
    store_path().write_bytes(damage)
    assert found(scan(arms)) == SPOILT
    assert scan(arms).episodes_read == 0


@pytest.mark.parametrize(("owner", "method"), [(Jump, "measure"), (EpisodeData, "__init__")])
def test_a_fault_of_ours_in_one_episode_is_a_finding_and_is_not_stored(arms, monkeypatch, owner, method):
    original = getattr(owner, method)

    def faulty_in_episode_1(self, *given, **named):
        done = original(self, *given, **named)
        return {}["lost"] if (given[0] if owner is Jump else self).episode.id == 1 else done

    with monkeypatch.context() as faulty:
        faulty.setattr(owner, method, faulty_in_episode_1)
        (page := Page(arms)).scan()
        (row,) = page.get("episodes", finding="unchecked")["rows"]
        assert (row["id"], page.ids(finding="any")) == (1, [1, 3, 5])
        assert "KeyError" in row["findings"][0]["message"]
    again = scan(arms)
    assert (found(again), again.episodes_read) == (SPOILT, 1)


class OddLength(EpisodeCheck):
    name = "odd-length"
    title = "Odd length"
    severity = "warning"
    reason = "It cannot be halved."
    remedy = "Cut a step."
    LONGEST_SPARED = 125

    def measure(self, data):
        steps = len(data.episode)
        return [self.finding(f"It has {steps} steps.")] if steps % 2 and steps > self.LONGEST_SPARED else []


def test_a_check_is_one_class_and_one_entry_in_the_list_however_long(arms):
    added = [type("Quiet", (OddLength,), {"name": f"quiet-{n}", "LONGEST_SPARED": 999})() for n in range(64)]
    CHECKS.extend(added := [*added, OddLength()])
    try:
        (page := Page(arms)).scan()
        assert page.ids(finding="odd-length") == [7]
        assert ("odd-length", 7, None) in found(scan(arms))
    finally:
        del CHECKS[-len(added) :]


@pytest.mark.skipif(workers.core_count() < 2, reason="one core")
def test_the_app_scans_on_other_processes(tmp_path, monkeypatch, reads):
    monkeypatch.setattr(engine, "WORTH_SPAWNING_S", 0)
    monkeypatch.setattr(scans, "MOST_PROCESSES", 2)
    page = Page(write_arms(tmp_path / "arms", 20, (), spoil=spoil))
    assert (page.scan()["scanned"], page.ids(finding="any")) == (20, [3, 5])
    assert len(reads) == 16 + 2  # Sixteen give the meanings, and two show that workers are worth starting.


@pytest.mark.parametrize(("cores", "processes"), [(1, None), (2, 1), (4, 3), (64, 8)])
def test_the_apps_scan_leaves_a_core_to_the_browser(monkeypatch, cores, processes):
    monkeypatch.setattr(workers, "core_count", lambda: cores)
    with scans.Scans(Settings()).processes() as started:
        assert (started and started.count) == processes


def test_workers_start_although_streamlit_has_put_the_package_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "episode_browser")
    with workers.spawned(1) as started:
        assert started.executor.submit(os.getppid).result() == os.getpid()
