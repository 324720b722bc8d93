"""Each rung of the ladder that recovers episodes from Atari VLM rows."""

import random

import numpy as np
import pytest

from episode_browser import open_dataset

from ...support import atari as make
from ...support.checks import said
from ...support.stamps import read_stamp

LENGTHS = [9, 1, 12]
GAMES = [make.game(*pair) for pair in enumerate(LENGTHS)]


def rows_of(fill=True):
    return [row for pair in enumerate(LENGTHS) for row in make.vlm_rows(*pair, fill)]


def opened(tmp_path, rows):
    return open_dataset(make.write_shards(tmp_path / "games", make.vlm_table(rows), group=4))


def shown(dataset):
    return [[read_stamp(frame) for frame in episode.cameras["observation"]] for episode in dataset]


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def without_states(rows):
    return [row | {"prev_state": [b"?"], "current_state": str(number).encode()} for number, row in enumerate(rows)]


@pytest.mark.parametrize("fill", [True, False])
@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (list, "neighbouring states"),
        (lambda rows: [row | {"prev_state": row["prev_state"][::-1]} for row in rows], "neighbouring states"),
        (
            lambda rows: [row | {"prev_state": [*row["prev_state"], row["current_state"]]} for row in rows],
            "neighbouring states",
        ),
        (shuffled, "chained states"),
        (without_states, "window overlap"),
    ],
)
def test_episodes_are_recovered_and_the_rule_is_named(tmp_path, fill, change, rule):
    dataset = opened(tmp_path, change(rows_of(fill)))
    assert sorted(shown(dataset)) == GAMES
    assert said(dataset.notes, rule)
    assert dataset[0].metadata["episode_rule"] == rule
    for episode in dataset:
        assert episode.signals["reward"].values.tolist() == list(range(len(episode)))


@pytest.mark.parametrize(
    "change", [without_states, lambda rows: [row | {"prev_state": row["prev_state"][::-1]} for row in rows]]
)
def test_rows_that_do_not_link_are_pages_with_no_return(tmp_path, change):
    dataset = opened(tmp_path, shuffled(change(list(make.vlm_rows(0, 130)))))
    assert (dataset.unit, [len(page) for page in dataset]) == ("page", [100, 30])
    assert dataset[0].signals["reward"].role != "reward"


@pytest.mark.parametrize(("other_game", "lengths"), [(1, [5, 5]), (6, [1, 1, 4, 4])])
def test_games_that_share_their_first_state(tmp_path, other_game, lengths):
    """Different first actions tell them apart; with the same one, the chain stops."""
    rows = [*make.vlm_rows(0, 5), *make.vlm_rows(other_game, 5)]
    same = {rows[5]["current_state"]: rows[0]["current_state"]}
    for row in rows:
        row["current_state"] = same.get(row["current_state"], row["current_state"])
        row["prev_state"] = [same.get(state, state) for state in row["prev_state"]]
    dataset = opened(tmp_path, shuffled(rows))
    assert sorted(map(len, dataset)) == lengths
    assert all(len({game for game, _ in episode}) == 1 for episode in shown(dataset))


def test_what_a_step_holds(tmp_path):
    rows = rows_of()
    rows[4] |= {"action": "jump!", "reward": []}
    dataset = opened(tmp_path, rows)
    episode = dataset[0]
    action = episode.signals["action"]
    assert action.values[2:6].tolist() == [2, 3, 6, 5]
    assert action.categories == dataset[2].signals["action"].categories == [*make.PONG, "jump!"]
    assert np.isnan(episode.signals["reward"].values[4])
    assert episode.texts["problem"][3] == "<image> What follows step 3 of game 0?"
    assert [read_stamp(image) for image in episode.extras["images"][3]] == [(0, 1), (0, 2), (0, 3)]
    assert (episode.extras["reward"][3], episode.extras["current_state"][3]) == ([1, 2, 3], rows[3]["current_state"])
    assert read_stamp(episode.extras["examples"][3][0]["images"][0]) == (99, 7)
