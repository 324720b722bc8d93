"""What is proposed for datasets whose faults are known, and what comes of accepting it."""

import json
from functools import reduce
from itertools import permutations

import numpy as np
import pytest

from episode_browser import export_dataset, open_dataset, read_reviews, suggest_reviews
from episode_browser.curation.reviews import Review
from episode_browser.curation.suggestions import Suggestion

from ...cli.test_commands import run
from ...support import lerobot
from ...support.carrying import NAMES, Arm, write_rows
from ...support.stamps import write_video
from ...support.tabletop import FPS, STEPS, write_tabletop

SOUND = 14
DROPS_IT, MISSES, RETRIES, COPY, WAITS, AWAITS_BLOCK, RESETS = range(SOUND, SOUND + 7)


@pytest.fixture(autouse=True)
def _no_stored_reviews(tmp_path, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_DATA", str(tmp_path / "data"))


def sound(count=SOUND, lag=0.0):
    return [Arm(seed, lag).pick().carry().rows() for seed in range(count)]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """In WAITS, the steps 0 to 29, 66 to 105 and 116 to 155 are waiting. In RESETS, step 46 starts anew."""
    misses, retries, resets = Arm(21), Arm(22), Arm(25).pick().carry().rows()
    arms = [
        Arm(20).pick().carry(0.4, steps=10).grip(-1).wait(4),
        misses.go(misses.block + np.array([0.1, 0, 0])).grip(1).carry(),
        retries.go(retries.block + np.array([0.1, 0, 0])).go(np.array([0, 0.5, 0.3])).pick().carry(),
        Arm(3).pick().carry(),
        Arm(23).wait(30).pick().carry(0.5, steps=10).wait(40).carry(steps=10).wait(40),
        Arm(24).go(np.array([0, 0.6, 0.1]), 10).wait(40, block_moves=[0.08, 0, 0]).pick().carry(),
    ]
    resets = {name: np.vstack([rows, rows[:1]]) for name, rows in resets.items()}
    return write_rows(tmp_path_factory.mktemp("faulty"), [*sound(), *(arm.rows() for arm in arms), resets])


def kinds(root):
    return {(each.episode, each.kind) for each in suggest_reviews(open_dataset(root))}


def store(root, tmp_path, *reviews):
    (file := tmp_path / "own.json").write_text(json.dumps({"reviews": reviews}))
    done = run("reviews", root, "--import", file)
    assert done.returncode == 0, done.stderr


def test_each_fault_gets_its_suggestion_and_nothing_else_does(faulty):
    found = {(each.episode, each.kind): each for each in suggest_reviews(open_dataset(faulty))}
    assert set(found) == {
        (DROPS_IT, "failed"),
        (MISSES, "failed"),
        (RETRIES, "detour"),
        (COPY, "copy"),
        (RESETS, "reset"),
        *((WAITS, kind) for kind in ("idle-start", "pause", "idle-end")),
    }
    assert "hardly moves" in found[MISSES, "failed"].reason
    assert found[DROPS_IT, "failed"].usual[0] not in (DROPS_IT, MISSES)
    assert found[COPY, "copy"].usual[0] == 3
    assert found[RESETS, "reset"].trim == (0, 45)
    assert found[WAITS, "idle-start"].trim == (29, 155)
    assert found[WAITS, "pause"].cuts == ((66, 105),)
    assert found[WAITS, "idle-end"].trim == (0, 126)


def test_the_file_keeps_stored_reviews_and_an_import_leaves_nothing_to_suggest(faulty, tmp_path):
    own = [{"episode": 0, "verdict": "drop"}, {"episode": MISSES, "verdict": "keep", "note": "Mine"}]
    store(faulty, tmp_path, *own, {"episode": WAITS, "trim": [5, 155]}, {"episode": COPY, "verdict": "keep"})
    before = read_reviews(open_dataset(faulty))
    (file := tmp_path / "suggested.json").write_text(run("suggest", faulty, "--json").stdout)
    assert read_reviews(open_dataset(faulty)) == before

    printed = json.loads(file.read_text())
    reviews = {each["episode"]: each for each in printed["reviews"]}
    assert (printed["format_version"], printed["drop"]) == (3, [0, 3, DROPS_IT, RETRIES])
    assert (reviews[MISSES]["note"], reviews[WAITS]["trim"]) == ("Mine", [5, 126])
    assert f"copy of episode {COPY}" in reviews[3]["note"]

    exported = open_dataset(export_dataset(open_dataset(faulty), tmp_path / "out", reviews=file))
    assert sum(map(len, exported)) == 46 * (SOUND - 2 + 3) + (122 - 40) + (50 + 46)
    assert run("reviews", faulty, "--import", file).returncode == 0
    assert kinds(faulty) == set()


def test_sound_data_gets_an_empty_file_that_exports_whole(tmp_path):
    root = write_rows(tmp_path / "sound", sound())
    assert "There is nothing to suggest for 14 episodes." in run("suggest", root).stdout
    (file := tmp_path / "none.json").write_text(suggest_reviews(open_dataset(root)).as_json())
    assert len(open_dataset(export_dataset(open_dataset(root), tmp_path / "out", reviews=file))) == SOUND


def test_the_command_lists_reasons_and_the_next_step(faulty):
    done = run("suggest", faulty)
    assert "Drop what failed: 2 episodes" in done.stdout
    assert f"{WAITS}  The robot waits for 2.0 s from step 66." in done.stdout
    assert "--reviews suggested.json" in done.stdout
    assert "inferred from how observation.environment_state ends" in done.stderr


def test_a_copy_stays_if_its_twin_is_dropped_and_a_marked_outcome_overrules_the_scene(faulty, tmp_path):
    marked = [{"episode": 1, "outcome": "failure"}, {"episode": DROPS_IT, "outcome": "success"}]
    store(faulty, tmp_path, {"episode": 3, "verdict": "drop"}, *marked)
    drops = {each for each in kinds(faulty) if each[1] in ("failed", "copy")}
    assert drops == {(1, "failed"), (MISSES, "failed")}


@pytest.mark.parametrize(("successes", "failed"), [({0, 1, 2}, set(range(3, SOUND))), (set(), set())])
def test_recorded_outcomes_count_unless_none_is_a_success(successes, failed, tmp_path):
    root = write_rows(tmp_path / "flags", sound())
    for episode in range(SOUND):
        lerobot.put_column(lerobot.v2_rows(root, episode), "next.success", [False] * 45 + [episode in successes])
    lerobot.edit_feature(root, "next.success", dtype="bool", shape=[1])
    assert kinds(root) == {(episode, "failed") for episode in failed}


def test_unnamed_things_are_found_within_the_state_and_judged_by_task(tmp_path):
    arms = [Arm(seed).pick().carry(aside=0.2 * (seed >= 11)) for seed in range(36)]
    episodes = [
        {"observation.state": np.hstack([rows[name] for name in list(NAMES)[:2]]), "action": rows["action"]}
        for rows in (arm.rows() for arm in arms)
    ]
    root = write_rows(tmp_path / "unnamed", episodes, names={}, tasks=[0] * 13 + [1] * 23)
    assert kinds(root) == {(11, "failed"), (12, "failed")}


def test_a_wait_that_most_episodes_make_stays(tmp_path):
    arms = [Arm(seed).pick().carry(0.5, steps=10).wait(30).carry(steps=10) for seed in range(6)]
    found = suggest_reviews(open_dataset(write_rows(tmp_path / "pouring", [arm.rows() for arm in arms])))
    assert found == []
    assert any("may need 6 pauses" in remark for remark in found.remarks)


def test_a_stop_is_cut_from_its_first_command_although_the_arm_coasts(tmp_path):
    waits = Arm(9, lag=0.6).pick().carry(0.5, steps=10).wait(40).carry(steps=10)
    dataset = open_dataset(write_rows(tmp_path / "lag", [*sound(5, lag=0.6), waits.rows()]))
    found = suggest_reviews(dataset)
    assert [each.cuts for each in found] == [((36, 75),)]
    (file := tmp_path / "cut.json").write_text(found.as_json())
    exported = open_dataset(export_dataset(dataset, tmp_path / "out", reviews=file))
    assert list(map(len, exported)) == [46] * 5 + [36, 10], "Joined, the two sides would teach a leap."


def test_a_pause_in_positions_keeps_the_grasp_and_is_joined(tmp_path):
    """Nothing measures this gripper, which is told to close at step 20, and the arm goes on at step 86."""
    arms = [*(Arm(seed).pick().carry().grip(-1) for seed in range(5)), Arm(9).pick().wait(60).carry().grip(-1)]
    episodes = []
    for rows in (arm.rows() for arm in arms):
        hand, commands = rows["observation.state"][:, :3], rows["action"]
        episodes.append(
            {"observation.state": hand, "action": np.column_stack([hand + commands[:, :3], commands[:, 3]])}
        )
    names = {"observation.state": list("xyz"), "action": [*"xyz", "gripper"]}
    dataset = open_dataset(write_rows(tmp_path / "positions", episodes, names))
    found = suggest_reviews(dataset)
    assert [each.cuts for each in found] == [((41, 84),)]
    (file := tmp_path / "cut.json").write_text(found.as_json())
    exported = open_dataset(export_dataset(dataset, tmp_path / "out", reviews=file))
    assert list(map(len, exported)) == [52] * 5 + [112 - 44]


def test_pictures_tell_a_rare_and_plain_failure(tmp_path):
    root = write_tabletop(tmp_path / "table", episodes=12)
    frames = list(open_dataset(root)[2].cameras[lerobot.FRONT])
    write_video(lerobot.v2_video(root, 2), frames[:2] + [frames[2]] * (STEPS - 2), FPS)
    dataset = open_dataset(root)
    assert any("not been sampled" in remark for remark in suggest_reviews(dataset, pictures=False).remarks)
    (found,) = (each for each in suggest_reviews(dataset) if each.kind == "odd-ending")
    assert (found.episode, found.camera, found.drop) == (2, lerobot.FRONT, True)


def test_suggestions_add_up_in_any_order_and_keep_what_is_there():
    changes = {"trim": (10, 99)}, {"trim": (0, 80)}, {"cuts": ((30, 40),)}, {"drop": True}
    suggestions = [Suggestion(0, "pause", "", 100, 0, **each) for each in changes]
    own = Review(0, "keep", (5, 70), cuts=((50, 55),), tags=("mine",))
    results = {reduce(lambda review, each: each.applied_to(review), order, own) for order in permutations(suggestions)}
    assert results == {Review(0, "keep", (10, 70), cuts=((30, 40), (50, 55)), tags=("mine",))}
