"""Episodes are read, measured and stored many at once. No episode's results may depend on the others."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_browser import open_dataset
from episode_browser.analysis.checks import Depth, Finding, Fix, check_episode, check_episodes, moments
from episode_browser.analysis.checks.rules import units
from episode_browser.analysis.insights.lag import lag_votes
from episode_browser.analysis.meaning import Stack, stackable
from episode_browser.analysis.meaning.stack import padded_length, ranked
from episode_browser.analysis.scan import Scanner, depth_of_check, engine
from episode_browser.analysis.scan.encoding import decode, encode
from episode_browser.analysis.scan.store import store_path
from episode_browser.curation.dataset import ReviewedDataset
from loaders.model import Role
from loaders.readers.tables.parquet import ParquetFile

from ...support import lerobot as make
from ...support.overview import Page, spoil
from ...support.recordings import Recordings, meanings_of, teleoperated, write_arms
from ...support.remote import restart

pytestmark = pytest.mark.usefixtures("cold", "data")


def test_an_episode_has_the_same_measurements_alone_and_among_others():
    lengths = [3, 5, 19, 21, 97, 99, 100, 101, 112, 193, 200, 223, 224, 257, 300, 320, 1800, 2001, 2040]
    recordings = [teleoperated(seed, steps=steps, lag=seed % 4) for seed, steps in enumerate(lengths)]
    recordings += [teleoperated(seed, steps=120, head=80, tail=seed) for seed in range(6)]
    recordings[-1]["state"][150:, 1] += 2 * np.pi
    recordings[-2]["state"][:, 2] = 0.5
    recordings[-3]["state"][40, 0] = np.nan
    recordings[-4]["state"][0, :5] += 1
    recordings[-5]["action"] = recordings[-5]["state"].copy()
    dataset = Recordings(recordings)
    meanings = meanings_of(dataset)
    assert max(map(len, stackable(list(dataset)))) == 9
    together = [measured for measured, _ in check_episodes(dataset, range(len(dataset)), meanings)]
    assert all(measured.is_complete for measured in together)
    for position, measured in enumerate(together):
        np.testing.assert_equal(asdict(measured), asdict(check_episode(dataset, position, meanings)[0]))


def test_episodes_of_one_stack_each_vote_for_their_own_lag():
    lags = {97: 1, 99: 4, 103: 2, 112: 7}
    dataset = Recordings([teleoperated(steps, steps=steps, lag=lag) for steps, lag in lags.items()])
    votes = lag_votes(Stack(list(dataset), meanings_of([teleoperated(seed) for seed in range(5)])))
    assert votes[:, :5].tolist() == [[lag] * 5 for lag in lags.values()]


@given(st.integers(1, 100_000))
def test_padding_adds_under_a_quarter_and_is_not_padded_again(steps):
    assert steps <= padded_length(steps) < 1.25 * steps
    assert padded_length(padded_length(steps)) == padded_length(steps)


def test_ranks_leave_out_the_padding():
    values, counts = np.array([[[5.0, 1, 3, 0]], [[4.0, 2, 9, 7]]]), np.array([3, 4])
    assert ranked(values, counts, 0 * counts, counts - 1).tolist() == [[[1], [2]], [[5], [9]]]


def test_a_fault_in_the_work_on_a_stack_is_blamed_on_one_episode(monkeypatch):
    dataset, sound = Recordings([teleoperated(seed, steps=200) for seed in range(4)]), units._sizes
    monkeypatch.setattr(
        units, "_sizes", lambda stack: sound(stack) if 20 not in [e.id for e in stack.episodes] else 1 / 0
    )
    checked = check_episodes(dataset, range(4), meanings_of(dataset))
    assert [measured.is_complete for measured, _ in checked] == [True, True, False, True]


LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3)
LEAVES |= st.sampled_from([Role.ACTION, Depth.ROWS, Finding("gap", "note", "A gap.", fixes=(Fix("drop"),))])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.tuples(st.text(max_size=2)), inner),
    max_leaves=8,
)


@given(st.lists(VALUES, max_size=6))
def test_columns_give_back_what_was_put_in(values):
    assert repr(decode(encode(values))) == repr(values)


def test_arrays_of_any_type_and_shape_share_a_column():
    arrays = [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 4), np.float32), np.array(7, np.int8), np.ones(2, bool)]
    values = [*arrays, np.arange(3.0), Counter({3: 2})]
    decoded = decode(encode(values))
    np.testing.assert_equal(decoded, values)
    assert [(each.dtype, each.shape) for each in decoded[:4]] == [(each.dtype, each.shape) for each in arrays]
    assert type(decoded[-1]) is Counter


def scanned(root, depth):
    restart()
    list((scanner := Scanner(open_dataset(root))).scan_all(depth))
    return scanner


def stored_batches():
    with closing(sqlite3.connect(store_path())) as database:
        return database.execute("SELECT count(*) FROM batches").fetchone()[0]


def test_a_batch_serves_its_other_episodes_when_one_changes_and_goes_with_the_last(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "BATCH_S", 1000)
    root = write_arms(tmp_path / "arms", 8, (), spoil=spoil)
    first = scanned(root, Depth.ROWS)
    assert stored_batches() == 4  # They hold the meanings, the first two episodes singly, and the other six.
    make.put_column(make.v2_rows(root, 6), "action", np.full((126, 3), np.nan).tolist())
    second = scanned(root, Depth.ROWS)
    assert (second.episodes_read, stored_batches()) == (1, 5)
    assert np.flatnonzero(first.results.digests != second.results.digests).tolist() == [6]
    assert scanned(root, Depth.ROWS).results.digests.tolist() == [episode.digest for episode in open_dataset(root)]
    second.store.forget()
    assert stored_batches() == 0


def test_a_check_leaves_the_insights_to_the_page_but_tells_it_the_recordings(tmp_path):
    root = write_arms(tmp_path / "arms", 8, (), spoil=spoil)
    checked = scanned(root, depth_of_check(open_dataset(root), frames=False)).results.snapshot()
    assert np.isnan(checked.statistics.insights.path_lengths).all()
    (reviewed := ReviewedDataset(open_dataset(root))).restore()
    assert reviewed.results.digests.tolist() == [episode.digest for episode in reviewed.dataset]
    assert (reviewed.results.scanned, reviewed.scanner.episodes_read) == (0, 0)
    (page := Page(root)).scan()
    shown = page.dataset_scan.snapshot()
    assert shown.assessment.findings == checked.assessment.findings
    assert np.isfinite(shown.statistics.insights.path_lengths).sum() == 7  # The eighth has a missing value.
    assert scanned(root, Depth.CHECKS).episodes_read == 0


def test_a_check_of_a_huge_dataset_leaves_nothing_for_the_page_to_read(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "HUGE_EPISODES", 7)
    root = write_arms(tmp_path / "arms", 8, ())
    scanned(root, depth_of_check(open_dataset(root), frames=False))
    page = Page(root)
    page.dataset_scan.begin()
    assert (page.wait()["scanned"], page.dataset_scan.scanner.episodes_read) == (8, 0)


def test_a_partial_download_has_all_of_its_steps_in_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(moments, "SAMPLED_STEPS", 300)
    root = write_arms(tmp_path / "arms", 8, ())
    for episode in range(2, 8):
        make.v2_rows(root, episode).unlink()
    action = scanned(root, Depth.ROWS).results.snapshot().statistics.distributions["action"]
    assert (len(action.columns()[0]), action.rank_error) == (120 + 121, 0)


def test_episodes_that_share_a_file_are_read_at_once_and_each_gets_its_own_rows(tmp_path, monkeypatch):
    lengths = [7, 12, 5, 9, 30, 8]
    dataset = open_dataset(make.write_v3(tmp_path, lengths, cameras=(), per_file={"data": 3}))
    dataset.expect([5, 0, 2, 3])
    monkeypatch.delattr(ParquetFile, "_chunks")  # Reading a single group needs it.
    for position in 0, 2, 3, 5:
        np.testing.assert_array_equal(
            dataset[position].signals["action"].values, make.action_of(position, lengths[position])
        )


def test_a_damaged_row_group_spoils_no_other_episode(tmp_path):
    make.write_v3(tmp_path, [40] * 6, cameras=(), per_file={"data": 6})
    dataset, path = open_dataset(tmp_path), make.v3_rows(tmp_path, 0)
    chunk = ParquetFile(dataset.files, path.relative_to(tmp_path).as_posix())._chunks(2, ["action"])[0]
    with path.open("r+b") as file:
        file.seek(chunk.data_page_offset)
        file.write(bytes(20))
    dataset = open_dataset(tmp_path)
    checked = list(check_episodes(dataset, range(6), meanings_of(dataset)))
    assert [bool(measured.by_check["unreadable"]) for measured, _ in checked] == [False, False, True, *[False] * 3]
    np.testing.assert_array_equal(checked[4][1].episode.signals["action"].values, make.action_of(4, 40))
