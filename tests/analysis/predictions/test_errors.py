"""The errors of predictions. Expected values come from plain loops, or are worked out by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser import find_episodes, open_dataset
from episode_browser.analysis.predictions import Evaluators, comparison_notes

from ...support.predictions import true_chunks

CENTRES, SIZES = np.array([40, -70, 0.3]), np.array([30, 15, 0.1])


def arm(episode, steps=60):
    """Two joints in degrees, and one in metres."""
    phases = np.random.default_rng(episode).uniform(0, 6, 3)
    return CENTRES + SIZES * np.sin(np.arange(steps)[:, None] / [9, 6, 11] + phases)


def summaries(actions, **policies):
    dataset = open_dataset([{"action": each} for each in actions], predictions=policies)
    return [each.summary() for each in Evaluators(dataset).current()]


def figures(actions, predicted):
    return summaries(actions, mine=predicted)[0].as_json()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 15), st.integers(1, 4))
def test_errors_are_those_of_a_plain_loop(seed, horizon, every):
    random = np.random.default_rng(seed)
    actions = [arm(seed + number, steps) for number, steps in enumerate([12, 20])]
    predicted = {
        at: true_chunks(each, horizon, every) + random.normal(size=(1, horizon, 3)) for at, each in enumerate(actions)
    }
    predicted[1][every, -1, 2] = actions[1][7, 1] = np.nan
    own, repeating = ([[[] for _ in range(3)] for _ in range(horizon)] for _ in range(2))
    for number, recorded in enumerate(actions):
        for step, ahead, at in np.ndindex(len(recorded), horizon, 3):
            value = predicted[number][step, ahead, at]
            if step + ahead < len(recorded) and not np.isnan(value):
                own[ahead][at].append(abs(value - recorded[step + ahead, at]))
                if step:
                    repeating[ahead][at].append(abs(recorded[step - 1, at] - recorded[step + ahead, at]))
    found = figures(actions, predicted)
    for got, lists in (found, own), (found["repeating"], repeating):
        expected = [[np.nanmean(each) if each else np.nan for each in row] for row in lists]
        np.testing.assert_allclose(np.array(got["error_by_horizon"], float), expected)


def test_the_worst_moment_does_not_depend_on_units():
    actions = [arm(0), arm(1)]
    predicted = {number: true_chunks(each, 5) for number, each in enumerate(actions)}
    predicted[0][20, :, 0] += 3  # It is a tenth of that joint's swing.
    predicted[1][40:43, :, 2] += [[0.04], [0.05], [0.04]]  # It is half of this one's.
    worst = figures(actions, predicted)["worst"]
    assert [(each["episode"], each["step"]) for each in worst] == [(1, 41), (0, 20)]
    assert worst[0]["error"] == pytest.approx(0.05 / np.vstack(actions)[:, 2].std() / 3)


def test_the_error_is_a_column_of_the_table():
    actions = [arm(number) for number in range(3)]
    std = np.vstack(actions).std(axis=0)
    predicted = {0: actions[0] + 0.1 * std, 2: actions[2] - 0.3 * std}
    dataset = open_dataset([{"action": each} for each in actions], predictions={"Ckpt-10k": predicted})
    rows = find_episodes(dataset, sort="error_ckpt_10k desc")
    assert [row["episode"] for row in rows] == [2, 0, 1]
    assert [row["error_ckpt_10k"] for row in rows] == [pytest.approx(0.3), pytest.approx(0.1), None]


def test_a_dimension_that_never_moves_is_named_and_left_out_of_the_mean():
    action = np.column_stack([arm(0)[:, 0], np.full(60, 0.1)])
    found = figures([action], {0: action + np.array([action[:, 0].std(), 1e-3])})
    assert found["error"] == pytest.approx(1)
    assert found["error_by_horizon"][0][1] == pytest.approx(1e-3)
    assert found["notes"] == ["The mean leaves out what does not move in the recording: 1."]


@pytest.mark.parametrize(
    ("offsets", "words"),
    [
        ([0, 0, 0, 0], "closer than repeating the last action, at every step ahead"),
        ([2.5] * 4, "from 2 steps ahead on"),
        ([9] * 4, "no closer"),
        ([0, 0, 0, 9], "at only 3 of 4 steps"),
    ],
)
def test_it_says_when_repeating_the_last_action_would_do(offsets, words):
    ramp = np.arange(30.0)[:, None]  # Repeating is off by 1, 2, 3 and 4.
    assert words in figures([ramp], {0: true_chunks(ramp, 4) + np.array(offsets)[:, None]})["sentence"]


def forms():
    actions = [arm(number) for number in range(4)]
    rows, random = np.vstack(actions), np.random.default_rng(0)
    mean, std, low, high = rows.mean(axis=0), rows.std(axis=0), rows.min(axis=0), rows.max(axis=0)

    def noise(chunks):
        return random.normal(0, std, chunks.shape)

    def before(action):
        return np.vstack([action[:1], action[:-1]])[:, None]

    return actions, {
        "standardised": lambda chunks, _: (chunks + 0.2 * noise(chunks) - mean) / std,
        "within one": lambda chunks, _: 2 * (chunks - low) / (high - low) - 1,
        "relative": lambda chunks, action: chunks + 0.05 * noise(chunks) - before(action),
        "relative but for one": lambda chunks, action: chunks - before(action) * [1, 1, 0],
        "step by step": lambda chunks, action: np.diff(chunks, axis=1, prepend=before(action)),
        "good": lambda chunks, _: chunks + 0.1 * noise(chunks),
        "noisy": lambda chunks, _: chunks + noise(chunks),
        "untrained": lambda chunks, _: mean + 0.1 * noise(chunks),
        "zero": lambda chunks, _: 0 * chunks,
        "offset": lambda chunks, _: chunks + std,
        "timid": lambda chunks, _: mean + 0.3 * (chunks - mean),
    }


@pytest.mark.parametrize("name", forms()[1])
def test_normalised_predictions_and_changes_are_called_so_and_poor_ones_are_not(name):
    actions, makers = forms()
    predicted = {at: makers[name](true_chunks(each, 10, 2), each) for at, each in enumerate(actions)}
    expected = dict.fromkeys(["standardised", "within one"], "look normalised") | {"zero": "off by more than two"}
    expected |= dict.fromkeys(["relative", "relative but for one", "step by step"], "look like changes")
    said = " ".join(figures(actions, predicted)["warnings"])
    assert expected[name] in said if name in expected else not said


def test_predictions_that_are_far_off_for_no_known_reason_are_called_so():
    (warning,) = figures([arm(0)], {0: true_chunks(arm(0), 10)[..., ::-1]})["warnings"]
    assert "in another order" in warning


def test_policies_that_were_tried_differently_are_not_simply_ranked():
    actions = [arm(0), arm(1)]

    def notes(other):
        return " ".join(comparison_notes(summaries(actions, one={0: true_chunks(actions[0], 4)}, other=other)))

    assert not notes({0: true_chunks(actions[0], 4) + 1})
    assert "horizons differ" in notes({0: true_chunks(actions[0], 5)})
    assert "different episodes" in notes({1: true_chunks(actions[1], 4)})
    assert "different steps" in notes({0: true_chunks(actions[0], 4, every=2)})
