"""Each check of signals and frames: where it must fire, and where it must not. Episode n has the id 10 n."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episode_browser.analysis.checks import CHECKS, thresholds
from loaders.model.signals import Role, Signal

from ...support.recordings import FPS, Recordings, arm, assessment_of, found
from ...support.server import PROJECT


@pytest.fixture
def arms():
    return [arm(seed) for seed in range(10)]


def statistics_of(values):
    return {name: getattr(np, name)(values.astype(float), axis=0) for name in ("min", "max", "mean", "std")}


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_sound_recordings_raise_nothing_and_every_check_of_them_ran(seed):
    assessment = assessment_of(Recordings([arm(seed + offset) for offset in range(8)]))
    assert [finding for finding in assessment.findings if finding.severity != "note"] == []
    not_run = {name for name, count in assessment.checked.items() if not count}
    of_files = {"checksum", "pointer", "statistics", "shape", "bounds", "end-flags", "grasps"}
    of_cameras = {"black-camera", "frozen-camera", "torn-frames", "camera-view", "resolution", "camera-lag"}
    of_logs = {"dropped-messages", "rate-drift", "logged-late"}
    assert not_run == of_files | of_cameras | of_logs | {"scene-change", "task-conflict", "unknown-task", "blank-task"}


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_non_finite(arms, value):
    arms[3]["state"][77, 1] = value
    assert found(arms) == [("non-finite", 30, 77)]


def test_dead_motion_but_not_a_still_base(arms):
    for recording in arms:
        recording["more"] = {"action.base": Signal(np.zeros((len(recording["action"]), 2)), Role.ACTION)}
    assert found(arms) == []
    arms[2]["action"][:] = 0
    arms[5]["state"][:] = arms[5]["state"][0]
    assert found(arms) == [("no-motion", 20, 0), ("no-motion", 50, 0)]


def test_a_state_that_no_episode_has_is_one_warning(arms):
    for recording in arms:
        recording["state"][:] = 0
    (finding,) = (f for f in assessment_of(Recordings(arms)).findings if f.check == "no-motion")
    assert (finding.severity, finding.episode, finding.example) == ("warning", None, (0, 0))


def pause(recording, at, steps):
    rows = np.insert(np.arange(len(recording["action"])), at, np.full(steps, at))
    noise = np.random.default_rng(0).normal(0, 0.001, (len(rows), 5)).astype(np.float32)
    recording |= {"action": recording["action"][rows], "state": recording["state"][rows] + noise * [1, 1, 1, 1, 0]}
    recording["time"] = np.arange(len(rows)) / FPS


@pytest.mark.parametrize("at", [0, 90, 175])
def test_a_long_wait_but_not_a_short_rest(arms, at):
    for recording in arms:
        pause(recording, 30, 2 * FPS)
    assert found(arms) == []
    pause(arms[6], at, 8 * FPS)
    ((name, episode, step),) = found(arms)
    assert (name, episode) == ("idle", 60)
    assert abs(step - at) <= 3


def test_what_most_episodes_share_is_said_once(arms):
    for recording in arms[:8]:
        pause(recording, 0, 8 * FPS)
    assessment = assessment_of(Recordings(arms))
    (finding,) = (f for f in assessment.findings if f.check == "idle")
    assert (finding.episode, finding.message[:29]) == (None, "In 8 of the 10 episodes check")
    assert sorted(assessment.positions_with("idle")) == list(range(8))


def test_aborted_and_overlong_episodes(arms):
    arms[2], arms[7] = arm(2, 2), arm(7, 900)
    assert found(arms) == [("short", 20, 1), ("long", 70, 899)]


def test_lengths_may_vary_with_the_task_or_the_game():
    tasks = [arm(seed, 60 if seed % 3 == 0 else 400 + seed) | {"task": str(seed % 3 == 0)} for seed in range(27)]
    games = [arm(seed, steps) for seed, steps in enumerate([65, 90, 150, 200, 400, 700, 1500])]
    assert found(tasks) == found(games) == []


def test_duplicates_name_their_twins_but_a_replay_is_none(arms):
    arms[8] = arms[1]
    arms[5] = arms[4] | {"state": arms[4]["state"] + np.float32(0.001)}
    findings = [f for f in assessment_of(Recordings(arms)).findings if f.check == "duplicate"]
    assert [(f.episode, f.message[-11:]) for f in findings] == [(10, "episode 80."), (80, "episode 10.")]


def test_action_equal_to_state_but_not_for_a_while(arms):
    arms[0]["state"][:60] = arms[0]["action"][:60]
    arms[3]["state"] = arms[3]["action"]
    assert found(arms) == [("action-is-state", 30, 0)]


def test_gaps_and_rates_but_not_jitter(arms):
    for recording in arms:
        recording["time"] = recording["time"] + np.random.default_rng(0).normal(0, 0.006, len(recording["time"]))
    assert found(arms) == []
    arms[1]["time"][100:] += 0.4
    arms[2]["time"][50] = arms[2]["time"][48]
    arms[4]["time"] *= 1.02
    assert found(arms) == [("gap", 10, 100), ("gap", 20, 50), ("rate", 40, None)]


def test_declared_statistics(arms):
    everything = np.vstack([recording["state"] for recording in arms])
    declared = {10 * n: {"state": statistics_of(recording["state"])} for n, recording in enumerate(arms)}
    declared[None] = {"state": statistics_of(everything) | {"q01": np.quantile(everything, 0.01, axis=0)}}
    assert found(Recordings(arms, declared)) == []
    declared[30]["state"]["max"] = declared[30]["state"]["max"] + [0, 0.5, 0, 0, 0]
    declared[None]["state"]["q01"] = np.quantile(everything, 0.2, axis=0)
    assert found(Recordings(arms, declared)) == [("statistics", None, None), ("statistics", 30, None)]


def test_a_narrow_dimension_leads_to_its_outlier(arms):
    arms[6]["state"][:3, 3] = 0
    for recording in arms:
        recording["state"][:, 3] *= 0.01
        recording["state"][:, 3] += np.where(recording["state"][:, 3], 1.566, 0)
    (finding,) = (f for f in assessment_of(Recordings(arms)).findings if (f.check, f.severity) == ("narrow", "warning"))
    assert (finding.episode, finding.example, "state[idle_joint]" in finding.message) == (None, (60, 0), True)


def test_every_threshold_is_explained_where_it_is_set():
    sources = [path.read_text(encoding="utf-8") for path in (PROJECT / "episode_browser/analysis/checks").rglob("*.py")]
    explained = set(re.findall(r"^ *([A-Z_]+) = .+  # .+\.$", "\n".join(sources), re.M))
    shared = {name for name in vars(thresholds) if name.isupper()}
    assert (shared | {name for check in CHECKS for name in check.thresholds}) - explained == set()


def test_the_manual_says_how_often_each_warning_is_true():
    manual = (PROJECT / "docs/checks.md").read_text(encoding="utf-8")
    section = manual.partition("## How often a warning is true")[2].partition("##")[0]
    assert [check.name for check in CHECKS if check.severity == "warning" and f"`{check.name}`" not in section] == []


def test_every_check_is_documented():
    manual = (PROJECT / "docs/checks.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `([a-z-]+)` \| (error|warning|note) \|", manual, re.M) == [
        (check.name, check.severity) for check in CHECKS
    ]


def test_each_dimension_is_blamed_for_its_own_missing_steps(arms):
    arms[1]["state"][10, 0] = arms[1]["state"][50:57, 2] = np.nan
    assert [
        finding.message for finding in assessment_of(Recordings(arms)).findings if finding.check == "non-finite"
    ] == ["state[shoulder] is NaN, infinite or missing at step 10. So is 1 more dimension, in 8 steps altogether."]
