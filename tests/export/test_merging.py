"""Sources that differ are merged through a recipe for each, and what is held out stays apart from the rest."""

import json
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.export.lerobot.holdout import eval_split_for, held_out
from loaders.model.signals import Role, Signal

from ..support import lerobot as make
from ..support.exports import Exported, reviews_file, wave
from ..support.plain import save
from ..support.recordings import teleoperated, write_teleoperated
from ..support.stamps import stamp
from ..support.uneven import Given
from .test_safety import run

STATE, TOP = "observation.state", "observation.images.top"


def test_sources_that_differ_in_names_order_rate_and_size(v3, tmp_path):
    frames = np.stack([stamp(9, step, (192, 128)) for step in range(20)])
    arrays = {"cmd": wave(20, 4, 1, "f8"), "joints": wave(20, 3, 2), "camera": frames}
    other = save(tmp_path / "other/episode_0", "npz", arrays).parent
    recipes = [
        {"fields": {"action": "action", STATE: STATE, TOP: make.FRONT}, "rate": 10, "size": [64, 96]},
        {"fields": {TOP: "camera", "action": ["cmd[3]", "cmd[0:2]"], STATE: "joints"}, "fps": 20},
    ]
    for number, recipe in enumerate(recipes):
        (tmp_path / f"{number}.json").write_text(json.dumps(recipe))
    layout = tmp_path / "layout.json"
    layout.write_text('{"meanings": {"cmd": "position", "action": "position"}}')
    done = run(
        v3,
        other,
        tmp_path / "out",
        "--recipe",
        tmp_path / "0.json",
        "--recipe",
        tmp_path / "1.json",
        "--layout",
        layout,
    )
    assert done.returncode == 0, done.stderr
    exported = Exported(tmp_path / "out")
    assert exported.info["features"]["action"] == {"dtype": "float64", "shape": [3], "names": make.JOINTS}
    assert exported.column("action", 4) == make.action_of(4, 25)[::3].tolist()
    assert exported.column("action", 5) == arrays["cmd"][::2, [3, 0, 1]].tolist()
    assert exported.stamps(4, TOP) == [(4, step) for step in range(0, 25, 3)]
    assert exported.stamps(5, TOP) == [(9, step) for step in range(0, 20, 2)]
    assert "matched by place" in done.stdout
    sources = [open_dataset(each, layout=layout) for each in (v3, other)]
    again = export_dataset(sources, tmp_path / "again", recipe=exported.origin["recipe"])
    assert Exported(again).rows == exported.rows


def named(*names, seed=0):
    return Given([{"action": Signal(wave(9, len(names), seed), Role.ACTION, list(names))}])


def test_dimensions_with_the_same_names_are_matched_by_them(tmp_path):
    sources = [named("x", "y", "z"), named("z", "x", "y", seed=1)]
    exported = Exported(export_dataset(sources, tmp_path / "out", recipe=[{}, {}]))
    assert exported.column("action", 1) == wave(9, 3, 1)[:, [1, 2, 0]].tolist()


@pytest.mark.parametrize(
    ("other", "recipes", "message"),
    [
        (["y", "x", "w"], [{}, {}], "has x, y in other places"),
        (["x", "y"], [{}, {}], "action is numbers 2 in .* but numbers 3 in"),
        (["x", "y", "z"], [{}, {"fields": {"action": "action", "more": "action[x]"}}], "gives more, but"),
        (["x", "y", "z"], [{"rate": 5}, {"rate": 10}], "the recipes differ in rate"),
    ],
)
def test_recipes_that_do_not_agree_are_refused(tmp_path, other, recipes, message):
    with pytest.raises(DatasetError, match=message):
        export_dataset([named("x", "y", "z"), named(*other)], tmp_path / "out", recipe=recipes)


def with_copies(folder):
    """Episodes 6, 7 and 8 are an exact, a noisy and a shortened copy of episodes 0, 1 and 2."""
    recordings = [teleoperated(seed, steps=80) for seed in range(6)]
    noise = np.random.default_rng(0).normal(0, 1e-4, (80, 6)).astype("f4")
    recordings += [recordings[0], {name: recordings[1][name] + noise for name in ("action", "state")}]
    recordings += [{name: values[:60] for name, values in recordings[2].items()}]
    return write_teleoperated(folder / "set", recordings), recordings


def sides(exported):
    found = {}
    for each in exported.origin["episodes"]:
        found.setdefault(each["source_episode"], set()).add(each["split"])
    return found


@pytest.mark.parametrize("share", [0.2, 0.35, 0.5, 0.7])
def test_copies_and_the_parts_of_an_episode_stay_on_one_side(tmp_path, share):
    root, recordings = with_copies(tmp_path)
    reviews = reviews_file(tmp_path, {"episode": 3, "cuts": [[30, 40]]})
    exported = Exported(
        export_dataset(open_dataset(root), tmp_path / "out", reviews=reviews, recipe={"validation": share})
    )
    side = sides(exported)
    assert ([side[0], side[1], side[2]], len(side[3])) == ([side[6], side[7], side[8]], 1)
    splits = [each["split"] for each in exported.origin["episodes"]]
    trained = splits.count("train")
    assert splits == sorted(splits)
    assert abs(10 - trained - 10 * share) <= 1.5
    assert exported.info["splits"] == {"train": f"0:{trained}", "validation": f"{trained}:10"}
    for number, each in enumerate(exported.origin["episodes"]):
        action = recordings[each["source_episode"]]["action"][each["first"] : each["last"] + 1]
        assert exported.column("action", number) == action.tolist()


def test_held_out_episodes_keep_their_own_frames(v3, tmp_path):
    exported = Exported(export_dataset(open_dataset(v3), tmp_path / "out", recipe={"validation": 0.4}))
    order = [each["source_episode"] for each in exported.origin["episodes"]]
    assert order != sorted(order)
    for number, episode in enumerate(order):
        assert exported.stamps(number, make.FRONT) == [(episode, step) for step in range(make.LENGTHS[episode])]


def test_a_datasets_splits_stay_apart_but_for_copies_of_training_episodes(tmp_path):
    root, _ = with_copies(tmp_path)
    make.edit_info(root, splits={"test": "0:4", "train": "4:8", "spare": "8:9"})
    reviews = reviews_file(tmp_path, {"episode": 5, "verdict": "drop"})
    recipe = {"splits": {"test": "validation", "train": "train"}}
    exported = Exported(export_dataset(open_dataset(root), tmp_path / "out", reviews=reviews, recipe=recipe))
    wanted = {**{episode: {"train"} for episode in (0, 1, 4, 6, 7)}, 2: {"validation"}, 3: {"validation"}}
    assert sides(exported) == wanted
    assert "The split spare" in exported.origin["left_out"]["parts"][0]
    assert run(root, tmp_path / "command", "--split", "train", "--split", "test").returncode == 0
    assert sides(Exported(tmp_path / "command")) == wanted | {5: {"train"}}
    with pytest.raises(DatasetError, match="a split is held out already"):
        export_dataset(open_dataset(root), tmp_path / "both", recipe=recipe | {"validation": 0.1})
    make.edit_info(root, splits={"test": "0:6", "train": "4:8"})
    with pytest.raises(DatasetError, match="the splits test and train share 2 episodes"):
        export_dataset(open_dataset(root), tmp_path / "overlapping", recipe=recipe)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=12).filter(lambda sizes: sum(sizes) > 1), st.floats(0.02, 0.6))
def test_the_share_is_met_and_lerobot_would_hold_out_the_same(sizes, share):
    tasks = [f"task {number}" for number, size in enumerate(sizes) for _ in range(size)]
    numbers = range(len(tasks))
    held = Counter(tasks[at] for at in held_out(tasks, [[at] for at in numbers], numbers, share))
    assert 0 < held.total() < len(tasks)
    assert abs(held.total() - share * len(tasks)) <= 0.25 * share * len(tasks) + 1
    found = eval_split_for(Counter(tasks), held)
    assert found or len(sizes) > 1
    assert not found or held == {task: math.ceil(size * found) for task, size in Counter(tasks).items()}
