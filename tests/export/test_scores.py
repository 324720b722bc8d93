"""The scores/ files. What they weigh is worked out by the rule of lerobot 0.7.1's RA-BC."""

import json
import shlex

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import DatasetError, export_dataset, find_episodes, open_dataset
from episode_browser.export.lerobot.scores import offered
from loaders.model.signals import Role, Signal

from ..support import lerobot as make
from ..support.exports import Exported, reviews_file
from ..support.training import printed_command
from ..support.uneven import Given, moving

LENGTHS = 230, 12, 120, 40, 60


@pytest.fixture
def source(tmp_path):
    return make.write_v3(tmp_path / "source", LENGTHS, [])


def add_columns(source, text):
    (file := source.parent / "mine.csv").write_text(text)
    find_episodes(open_dataset(source), sort="episode", columns=file)


def export(source, scores, name="out", reviews=(), **recipe):
    return export_dataset(
        open_dataset(source), source.parent / name, reviews=reviews, recipe={"scores": scores} | recipe
    )


def read(out, name):
    table = pq.read_table(out / f"scores/{name}.parquet")
    info = json.loads(table.schema.metadata[b"lerobot.scores.info"])
    return {column: table[column].to_numpy() for column in table.column_names}, info["signals"]


def weights(columns, chunk):
    """Returns each episode's, but for its last row's."""
    progress, episodes = columns[f"progress_{chunk}"].astype(np.float32), columns["episode_index"]
    last = np.searchsorted(episodes, episodes, "right") - 1
    rises = progress[np.minimum(columns["index"] + chunk, last)] - progress
    assert 0 <= rises.min() <= rises.max() < 2
    each = np.clip((rises - rises.mean() + 2 * rises.std()) / (4 * rises.std()), 0, 1)
    return [each[episodes == number][:-1] for number in np.unique(episodes)]


@pytest.mark.parametrize("chunk", [50, 100])
def test_a_better_episode_counts_more_at_every_step_whatever_its_length(source, chunk):
    add_columns(source, "episode,grade\n0,2\n1,5\n2,4\n4,1\n")
    out = export(source, {"up": "grade", "down": "-grade"})
    for name, best_first in ("up", [1, 2, 3, 0, 4]), ("down", [4, 0, 3, 2, 1]):
        columns, signals = read(out, name)
        np.testing.assert_array_equal(columns["score"], np.repeat([2, 5, 4, np.nan, 1], LENGTHS))
        assert signals["score"]["greater_is_better"] is (name == "up")
        assert signals[f"progress_{chunk}"]["greater_is_better"] is True
        by_episode = weights(columns, chunk)
        assert max(map(np.ptp, by_episode)) < 1e-5
        assert np.argsort([-each[0] for each in by_episode]).tolist() == best_first
        assert by_episode[3][0] == pytest.approx(0.5, abs=0.02)
    assert "no value for 40 steps, in episode 3" in " ".join(Exported(out).origin["notes"])


def test_per_step_scores_follow_trims_resampling_and_the_order_of_the_splits(source, tmp_path):
    rows = [(episode, step) for episode, length in enumerate(LENGTHS) for step in range(length) if step != 9]
    add_columns(source, "episode,step,value\n" + "".join(f"{at},{step},{100 * at + step}\n" for at, step in rows))
    reviews = reviews_file(tmp_path, {"episode": 1, "verdict": "drop"}, {"episode": 2, "trim": [5, 70]})
    out = export(source, {"mine": "value"}, reviews=reviews, rate=10, validation=0.4)
    exported, (columns, _) = Exported(out), read(out, "mine")
    # The first dimension of the source's action is 100 times its episode plus its step, like the score.
    expected = np.array(exported.column("action"))[:, 0]
    expected[(columns["frame_index"] == 3) & (expected % 100 == 9)] = np.nan
    assert np.isnan(expected).sum() == 3
    np.testing.assert_array_equal(columns["score"], expected)
    for key in "index", "episode_index", "frame_index":
        assert columns[key].tolist() == exported.column(key)
    opened = np.concatenate([episode.signals["scores/mine/score"].values for episode in open_dataset(out)])
    np.testing.assert_array_equal(opened, expected)


def test_a_signal_and_the_outcomes_of_a_file_of_reviews(tmp_path):
    source = Given([moving(at, reward=Signal(np.arange(12.0) * at, Role.REWARD)) for at in range(3)])
    given = [{"episode": 0, "outcome": "failure"}, {"episode": 2, "outcome": "success", "trim": [2, 9]}]
    (reviews := tmp_path / "reviews.json").write_text(json.dumps({"format_version": 3, "reviews": given}))
    out = export_dataset(source, tmp_path / "out", reviews=reviews, recipe={"scores": {"a": "outcome", "b": "reward"}})
    np.testing.assert_array_equal(read(out, "a")[0]["score"], np.repeat([0, np.nan, 1], [12, 12, 8]))
    assert read(out, "b")[0]["score"].tolist() == [0] * 12 + list(range(12)) + list(range(4, 20, 2))


def test_a_sources_own_file_comes_through_with_what_it_declares(source, tmp_path):
    declared = {"description": "How far", "greater_is_better": True, "bounds": [0, 1]}
    info = {"provenance": {"checkpoint": "/home/ann/model"}, "signals": {"sarm: progress": declared}}
    given = {
        "episode_index": [3, 3, 4],
        "frame_index": [5, 7, 0],
        "stage": [1, 2, 3],
        "sarm: progress": [0.1, 0.2, 0.3],
    }
    make.write_table(
        source / "scores/sarm.parquet", [pa.table(given, metadata={"lerobot.scores.info": json.dumps(info)})]
    )
    dropped = ({"episode": at, "verdict": "drop"} for at in range(3))
    reviews = reviews_file(tmp_path, *dropped, {"episode": 3, "trim": [4, 13]})
    out = export(source, {"kept": "scores/sarm"}, reviews=reviews)
    columns, signals = read(out, "kept")
    scored = ~np.isnan(columns["stage"])
    assert (np.flatnonzero(scored).tolist(), columns["sarm: progress"][scored].tolist()) == (
        [1, 3, 10],
        [0.1, 0.2, 0.3],
    )
    assert signals["sarm: progress"] == declared | {"allow_nan": True}
    assert b"/home/ann" not in (out / "scores/kept.parquet").read_bytes()
    words = shlex.split(printed_command(source, {"trainer": "act", "scores": {"kept": "scores/sarm"}}).text)
    assert words[-1] == '--sample_weighting.signal_name="sarm: progress"'


def test_the_progress_of_an_earlier_export_is_made_anew(source, tmp_path):
    first = export(source, {"short": "-steps"})
    reviews = reviews_file(tmp_path, {"episode": 0, "trim": [20, 160]})
    columns, _ = read(export(first, {"short": "scores/short"}, "again", reviews), "short")
    by_episode = weights(columns, 100)
    assert max(map(np.ptp, by_episode)) < 1e-5
    assert np.argsort([-each[0] for each in by_episode]).tolist() == np.argsort(LENGTHS).tolist()


def test_the_command_names_what_the_file_declares(source):
    recipe = {"trainer": "act", "scores": {"no": "return"}}
    out = export_dataset(open_dataset(source), source.parent / "out", recipe=recipe)
    python, script, *options = shlex.split(printed_command(source, recipe, out).text)
    given = dict(option.split("=") for option in options)
    metadata = pq.read_schema(out / "scores/no.parquet").metadata
    assert (python, script) == ("python", str(out / "training/weighted_act.py"))
    compile((out / "training/weighted_act.py").read_text(), script, "exec")
    assert (metadata[b"lerobot.scores.format"], metadata[b"lerobot.scores.schema_version"]) == (b"lerobot.scores", b"1")
    assert json.loads(metadata[b"lerobot.scores.dataset"])["repo_id"] == given["--dataset.repo_id"]
    assert [given[f"--sample_weighting.{key}"] for key in ("score_name", "signal_name", "kappa")] == [
        '"no"',
        "progress_100",
        "2",
    ]
    np.testing.assert_allclose(read(out, "no")[0]["score"], np.repeat(LENGTHS, LENGTHS) / 2)


def test_what_is_offered(source):
    add_columns(source, "episode,loss,operator\n0,0.5,Ann\n")
    names = offered(open_dataset(source))
    assert names[:3] == ["loss", "-loss", "outcome"]
    assert {"next.reward", "smoothness", "-needs_look"} <= set(names)
    assert not {"operator", "action", "timestamp", "episode", "needs_look"} & set(names)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"scores": {"a": "retrun"}}, "no column of numbers.*Did you mean return"),
        ({"scores": {"a": "action"}}, "signal of one value named 'action'"),
        ({"scores": {"a": "outcome"}}, "no exported step has a value of outcome"),
        ({"scores": {"../a": "steps"}}, "cannot be the name of a file"),
        ({"scores": {"a": "steps", "A": "steps"}}, "letter case"),
        ({"scores": {"a": "steps"}, "trainer": "openpi"}, "only in lerobot-v3.0"),
    ],
)
def test_refusals(source, recipe, message):
    with pytest.raises(DatasetError, match=message):
        export(source, **recipe)
    assert not (source.parent / "out").exists()
