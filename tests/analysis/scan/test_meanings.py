"""An episode is shown under the meanings that are at hand, and a scan then settles them for the whole dataset."""

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.analysis.scan import Depth, Scanner, sampling
from episode_browser.curation.dataset import ReviewedDataset

from ...support.lerobot import v2_rows
from ...support.picking import arm_path, closure, dataset_of, trailing
from ...support.recordings import teleoperated, write_teleoperated
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("cold", "data")


def unused_in_the_first(seed):
    rows = np.column_stack([arm_path(seed), closure() if seed else np.full(300, 0.1)])
    return rows, trailing(rows, 2)


def test_what_was_measured_under_one_episodes_meanings_is_measured_again():
    reviewed = ReviewedDataset(dataset_of(unused_in_the_first))
    scanner, catalogue = reviewed.scanner, reviewed.review_store.catalogue
    scanner.scan_one(0)
    assert (scanner.results.meanings.episodes, scanner.results.meanings.grippers) == (1, ())
    content = catalogue.content(0)
    list(scanner.settle_meanings())
    assert scanner.results.scanned == 0
    assert (catalogue.is_read(0), catalogue.content(0), catalogue.length(0)) == (True, content, 300)
    list(scanner.scan_all(Depth.ROWS))
    assert reviewed.snapshot().measures["grasps"].values.tolist() == [0, 1, 1, 1, 1, 1]


def test_a_later_start_shows_an_episode_under_the_stored_meanings(tmp_path):
    root = write_teleoperated(tmp_path / "set", [teleoperated(seed) for seed in range(5)])
    list(Scanner(open_dataset(root)).settle_meanings())
    restart()
    dataset = open_dataset(root)
    assert Scanner(dataset).meanings_for(dataset[0]).episodes == 5


def test_other_episodes_stand_in_for_those_that_are_missing(tmp_path):
    root = write_teleoperated(tmp_path / "set", [teleoperated(seed, steps=30) for seed in range(40)])
    for episode in range(20, 40):
        v2_rows(root, episode).unlink()
    scanner = Scanner(open_dataset(root))
    list(scanner.settle_meanings())
    assert scanner.results.meanings.episodes == 16


def test_only_a_few_large_episodes_are_read(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLED_BYTES", 5 * 300 * 12 * 4)
    scanner = Scanner(dataset_of(unused_in_the_first, count=20))
    list(scanner.settle_meanings())
    assert scanner.results.meanings.episodes == 6  # They are read three at a time.


def test_a_bug_in_the_inference_is_reported_and_the_other_checks_run(monkeypatch):
    monkeypatch.setattr(sampling, "infer_meanings", lambda *_: 1 / 0)
    dataset = dataset_of(unused_in_the_first)
    dataset.recordings[3]["more"]["state"].values[7, 0] = np.nan
    scanner = Scanner(dataset)
    list(scanner.scan_all(Depth.ROWS))
    findings = scanner.results.snapshot().assessment.findings
    assert [(each.check, each.episode) for each in findings if each.severity == "error"] == [("non-finite", 30)]
    assert any("Inferring what the numbers mean failed" in each.message for each in findings)
