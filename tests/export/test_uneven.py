"""Sources whose episodes differ are exported exactly, or refused by name, and what is left out is listed."""

import json
import os
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.export.lerobot import features, layout
from loaders.model.signals import Role, Signal
from loaders.readers import ArrayCamera

from ..support import lerobot as make
from ..support import logs
from ..support.exports import Exported, reviews_file, wave
from ..support.stamps import stamp
from ..support.uneven import Given, moving

JOINTS = ["pan", "lift", "elbow", "wrist", "roll"]
FIELDS = {"action": Role.ACTION, "arm": Role.STATE, "hand": Role.STATE, "force": Role.OTHER}
TYPES = ["int16", "int32", "float16", "float32", "float64"]


def random_episode(random, fault):
    """Its signals, and the same values as plain lists by field and name."""
    steps, signals, truth = int(random.integers(8, 20)), {}, {}
    for field, role in FIELDS.items():
        names = random.permutation(JOINTS).tolist()
        if fault == (field, "lacks"):
            continue
        if fault == (field, "renamed"):
            names[0] = "other"
        if fault == (field, "narrower"):
            names.pop()
        dtype = np.dtype(random.choice(TYPES))
        values = random.uniform(-1, 1, (steps, len(names))) * (1e8 if dtype.itemsize > 2 else 3e4)
        signals[field] = Signal(values.astype(dtype), role, names)
        truth[field] = dict(zip(names, signals[field].values.T.tolist(), strict=True))
    return signals, truth


@pytest.mark.parametrize("seed", range(40))
def test_any_uneven_source_is_exact_by_name_or_refused_by_episode(tmp_path, seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(3, 6))
    odd = int(random.integers(count))
    fault = (random.choice(list(FIELDS)), random.choice(["lacks", "renamed", "narrower"])) if seed % 2 else None
    episodes, truths = zip(*(random_episode(random, fault if at == odd else None) for at in range(count)), strict=True)
    trims = [[int(random.integers(3)), int(random.integers(5, 8))] for _ in episodes]
    reviews = reviews_file(tmp_path, *({"episode": at, "trim": trim} for at, trim in enumerate(trims)))
    options = {"reviews": reviews, "format": str(random.choice(["lerobot-v3.0", "lerobot-v2.1"]))}
    if fault and fault[0] != "force":
        with pytest.raises(DatasetError) as refusal:
            export_dataset(Given(episodes), tmp_path / "out", **options)
        assert re.findall(r"\n  (Episodes? [^:]+): \w+ (?:lacks )?(\w+)", str(refusal.value)) == [
            (f"Episode {odd}", fault[0])
        ]
        return
    exported = Exported(export_dataset(Given(episodes), tmp_path / "out", **options))
    for at, (truth, (first, last)) in enumerate(zip(truths, trims, strict=True)):
        kept = {field: {name: values[first : last + 1] for name, values in own.items()} for field, own in truth.items()}
        assert exported.by_name("action", at) == kept["action"]
        state = {f"{field}.{name}": values for field in ("arm", "hand") for name, values in kept[field].items()}
        assert exported.by_name("observation.state", at) == state
        if not fault:
            assert exported.by_name("force", at) == kept["force"]
    if fault:
        assert "force" not in exported.info["features"]
        assert f"episode {odd}:" in exported.origin["left_out"]["fields"]["force"]


@pytest.mark.parametrize("fault", ["order", "type"])
def test_reading_back_catches_a_layout_that_would_swap_or_round(tmp_path, monkeypatch, fault):
    episodes = [
        {"action": Signal(wave(9, 5, at, dtype), Role.ACTION, names)}
        for at, (dtype, names) in enumerate([("f4", JOINTS), ("f8", JOINTS[::-1])])
    ]
    if fault == "type":
        monkeypatch.setattr(features, "_common_dtype", lambda _: "float32")
    else:
        monkeypatch.setattr(features, "Dimension", lambda column, _: layout.Dimension(column))
    with pytest.raises(DatasetError, match="action differs from action of episode 1"):
        export_dataset(Given(episodes), tmp_path / "out")


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (Signal(wave(12, 3), Role.ACTION, ["x", "y", "z"]), "Its action has the dimensions x, y, z, but unnamed"),
        (Signal(wave(12, 4), Role.ACTION), "Its action has the shape 4, but 3 in 2 other episodes"),
        (Signal(wave(12, 3), Role.ACTION, categories=["up"]), "Its action has values that mean up"),
        (Signal(np.arange(36).reshape(12, 3) + 2**60, Role.ACTION), "Its action has whole numbers too large"),
    ],
)
def test_the_odd_episode_is_named_even_if_it_is_the_first(tmp_path, odd, cause):
    with pytest.raises(DatasetError, match=f"errors:\n  Episode 0: {cause}[^\n]*\nWhat you can do: drop that episode"):
        export_dataset(Given([moving(0, action=odd), moving(1), moving(2)]), tmp_path / "out")


def filmed(episode, size=(96, 64), channels=3):
    frames = [stamp(episode, step, size)[..., :channels] for step in range(12)]
    return {"signals": moving(episode), "cameras": {"top": ArrayCamera(frames)}}


def test_cameras_are_compared_too(tmp_path):
    exported = Exported(export_dataset(Given([filmed(0, channels=1), filmed(1)]), tmp_path / "out"))
    np.testing.assert_array_equal(exported.frames(0, "observation.images.top")[5], stamp(0, 5))
    with pytest.raises(DatasetError, match=r"Episode 0: Its top is 64 × 64 colour, but 96 × 64 colour in 2 other"):
        export_dataset(Given([filmed(0, (64, 64)), filmed(1), filmed(2)]), tmp_path / "sizes")
    with pytest.raises(DatasetError, match=r"(?s)Episode 2: It has top, which is missing from 2.*--leave-out top"):
        export_dataset(Given([moving(0), moving(1), filmed(2)]), tmp_path / "lacking")


def timed(episode, periods):
    clock = Signal(np.cumsum([0, *periods]), Role.TIME)
    return {"signals": moving(episode, len(clock), time=clock), "fps": None}


def test_a_rate_far_from_the_sources_own_is_refused(tmp_path):
    log = open_dataset(logs.write_log(tmp_path / "source/take"))
    with pytest.raises(DatasetError, match=r"(?s)each second would last 3 s.*no --fps.*--allow rate"):
        export_dataset(log, tmp_path / "slow", fps=log.fps / 3)
    assert Exported(export_dataset(log, tmp_path / "allowed", fps=2, allow="rate")).info["fps"] == 2
    stated = [{"signals": moving(at), "fps": fps} for at, fps in enumerate([25, 30, 30])]
    with pytest.raises(DatasetError, match=r"Episode 0: It was recorded at 25 steps a second\. Taken as 30 with"):
        export_dataset(Given(stated, 25), tmp_path / "stated")
    with pytest.raises(DatasetError, match=r"Episode 2: It was recorded at 5 steps"):
        export_dataset(Given([timed(0, [0.1] * 11), timed(1, [0.1] * 11), timed(2, [0.2] * 11)]), tmp_path / "timed")


def test_a_drifting_clock_and_a_gap_are_said_unless_trimmed_away(tmp_path):
    source = Given([timed(0, [0.1] * 11), timed(1, [0.1] * 8 + [5, 0.1, 0.1]), timed(2, [1 / 9] * 11)])
    drift, gap = Exported(export_dataset(source, tmp_path / "out")).origin["notes"]
    assert drift.startswith("The timestamps give 9 steps a second in episode 2.")
    assert gap.startswith("Gaps of up to 5 s in episode 1 ")
    reviews = reviews_file(tmp_path, {"episode": 1, "trim": [0, 8]})
    assert Exported(export_dataset(source, tmp_path / "trimmed", reviews=reviews)).origin["notes"] == [drift]


def test_other_robots_and_units_are_said(tmp_path):
    sources = [Given([moving(0, action=Signal(wave(12, 3) * scale, Role.ACTION))]) for scale in (1, 57)]
    for source, robot in zip(sources, ("franka", "so101"), strict=True):
        source.metadata["robot_type"] = source.name = robot
    robots, units = Exported(export_dataset(sources, tmp_path / "out")).origin["notes"]
    assert "different robots (franka, so101)" in robots
    assert re.match(r"action reaches about [\d.]+ in franka, [\d.]+ in so101\. The units may differ", units)


def test_files_subsets_and_columns_that_are_left_out_are_listed_without_their_folder(tmp_path):
    (source := tmp_path / "source").mkdir()
    for name, first in ("part_0", 0), ("part_1", 2), ("part_2", 4):
        columns = {"episode_id": np.repeat([first, first + 1], 10), "action": wave(20, 3, first).tolist()}
        columns |= {"frame_index": np.tile(np.arange(10), 2), "blob": [{"a": b"1"}] * 20}
        pq.write_table(pa.table(columns), source / f"{name}.parquet")
    os.truncate(source / "part_1.parquet", 300)
    dataset = open_dataset(source)
    dataset.subsets, dataset.subset, dataset.neighbours = ["day", "night"], "day", {"logs": str(source / "logs")}
    left_out = Exported(export_dataset(dataset, tmp_path / "out", fps=10)).origin["left_out"]
    parts = " ".join(left_out["parts"])
    assert all(name in parts for name in ("part_1.parquet", "The subset night", "logs"))
    assert [name.partition("/")[0].partition(".")[0] for name in left_out["fields"]] == ["blob", "frame_index"]
    assert str(tmp_path) not in json.dumps(left_out)


def test_a_loaders_remarks_are_notes_without_the_folder(v2, tmp_path):
    for episode in 1, 2, 3:
        make.edit_table(make.v2_rows(v2, episode), lambda table: table.take(list(range(len(table)))[::-1]))
    (note,) = Exported(export_dataset(open_dataset(v2), tmp_path / "out")).origin["notes"]
    assert note.startswith("In episode 1: data/chunk-000/episode_000001.parquet: the rows are out of order")
    assert note.endswith("Also in episodes 2–3.")


def test_folders_whose_names_are_not_utf8(tmp_path):
    (source := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    np.savez(source / "run.npz", action=wave(12, 3), image=np.stack([stamp(0, step) for step in range(12)]))
    exported = Exported(export_dataset(open_dataset(source), tmp_path / "out", fps=10))
    assert exported.origin["sources"][0]["name"].startswith(("caf?", "run"))
    with pytest.raises(DatasetError, match="not UTF-8"):
        export_dataset(open_dataset(source), tmp_path / os.fsdecode(b"d\xe9j\xe0"), fps=10)
