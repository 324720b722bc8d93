"""Editing, remembering and previewing a recipe, as the Export tab does."""

import json
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import numpy as np
import pytest

from episode_browser import check_dataset, open_dataset
from episode_browser.settings import Settings

from ...analysis.checks.test_camera_lag import reaching
from ...support import lerobot as make
from ...support.editing import Take, write_takes
from ...support.exports import Exported
from ...support.lerobot import FRONT, WRIST
from ...support.logs import events, raw, write_log
from ...support.overview import CLIENT, WORKSPACE, Page
from ...support.recordings import FPS, arm, scene, teleoperated, write_arms, write_teleoperated
from ...support.remote import restart
from ...support.stamps import write_video

pytestmark = pytest.mark.usefixtures("data")


class Tab(Page):
    def __init__(self, source):
        super().__init__(source)
        self.tab = uuid4().hex
        self.plan()

    def plan(self):
        self.name = self.post("export", do="plan", tab=self.tab).json()["name"]
        self.export = WORKSPACE.exports.named(self.address, self.name)
        self.export.planning.ended.wait()
        self.state = self.get("export", name=self.name)
        self.recipe = self.state["recipe"]
        return self.recipe["changes"]

    def do(self, action, **edit):
        """Returns the remembered recipe."""
        answer = self.post("recipe", do=action, name=self.name, **edit)
        assert answer.status_code == 200, answer.text
        return self.plan()

    def load(self, recipe):
        answer = CLIENT.post(f"{self.url}/load-recipe?name=mine.json", content=json.dumps(recipe))
        self.plan()
        return answer

    def row(self, key):
        return next(row for row in self.recipe["table"]["features"] if row["key"] == key)

    def write(self, folder):
        answer = self.post("export", do="write", name=self.name, folder=str(folder))
        assert answer.status_code == 200, answer.text
        self.export.job.ended.wait()
        return Exported(folder)

    def mend_all(self):
        """Returns the labels of the mends that a scan of the frames offers."""
        self.scan("frames")
        self.plan()
        offered = self.recipe["mends"]
        for each in offered:
            self.do("mend", id=each["id"])
        assert all(each["isApplied"] for each in self.recipe["mends"])
        return [each["label"] for each in offered]


@pytest.fixture
def tab(tmp_path):
    return Tab(write_arms(tmp_path / "arms", 3, steps=30))


def test_only_what_differs_from_the_proposal_is_remembered(tab):
    reading = tab.export.reading
    assert tab.do("tick", row=f"from {WRIST}", value=False) == {"leave_out": [WRIST]}
    assert tab.do("tick", row=f"from {WRIST}", value=True) == {}
    chosen = tab.do("tick", row="action", dimension="action[elbow]", value=False)
    assert chosen["fields"]["action"] == ["action[shoulder]", "action[gripper]"]
    assert [each["isChosen"] for each in tab.row("action")["dimensions"]] == [True, False, True]
    assert tab.do("tick", row="action", dimension="action[elbow]", value=True) == {}
    named = tab.do("rename", row="action", dimension="action[elbow]", value="e")
    assert named == {"names": {"action": ["shoulder", "e", "gripper"]}}
    assert tab.do("rename", row="action", dimension="action[elbow]", value="") == {}
    assert tab.do("shift", row="action", value="+2") == {"shift": {"action": 2}}
    assert tab.do("shift", row="action", value="") == {}
    assert tab.export.reading is reading


def test_names_and_shifts_stay_with_their_dimensions(tab, tmp_path):
    tab.do("rename", row="action", dimension="action[gripper]", value="grip")
    tab.do("shift", row="action", dimension="action[gripper]", value=2)
    tab.do("move", row="action", dimension="action[gripper]", value=-1)
    tab.do("tick", row="action", dimension="action[shoulder]", value=False)
    tab.do("join", row="action", field="next.reward", value=True)
    tab.do("move", row=f"from {WRIST}", value=-1)
    made, source = tab.write(tmp_path / "out"), arm(1, 31)["action"]
    wanted = {"grip": source[2:, 2].tolist(), "elbow": source[:-2, 1].tolist(), "next.reward": [0.5] * 29}
    assert list(made.by_name("action", 1).items()) == list(wanted.items())
    assert [name for name in made.info["features"] if "images" in name] == [WRIST, FRONT]


def test_a_recipe_that_does_not_fit_can_be_mended_in_the_table(tab):
    tab.load({"fields": {"action": ["action[elbow]", "action[griper]"]}, "shift": {"gone": 1}})
    assert ("Did you mean gripper?" in tab.recipe["table"]["misfit"], tab.state["stage"]) == (True, "failed")
    changes = tab.do("tick", row="action", dimension="action[griper]", value=False)
    assert (changes, tab.state["stage"]) == ({"fields": {"action": "action[elbow]"}}, "planned")


def test_a_camera_that_few_episodes_have_stays_left_out(tmp_path):
    for episode in range(3):
        write_log(
            tmp_path / f"logs/{episode}.mcap", messages=events(episode) + (extra_camera() if episode == 1 else [])
        )
    tab = Tab(tmp_path / "logs")
    assert tab.state["plan"]["culprits"] == ["/extra"]
    tab.do("leave-out", field="/extra")
    assert tab.do("shift", row="action", value=1)["leave_out"] == ["/extra"]
    assert tab.state["plan"]["problemCount"] == 0


def extra_camera():
    return [(at, "/extra", *raw(np.full((8, 8, 3), 99, np.uint8), "rgb8")) for at in np.arange(0, 2, 0.5)]


def test_a_bad_edit_or_file_changes_nothing(tab):
    tab.do("set", keys={"rate": 10, "allow": ["rate"]})
    refusals = [
        tab.post("recipe", do="set", keys={"size": [1, 1]}),
        tab.post("recipe", do="rename", name=tab.name, row=f"from {WRIST}", value=FRONT),
        tab.load({"rte": 5}),
        tab.load({"for_episodes": [{"episodes": [99], "flip": {FRONT: "both"}}]}),
    ]
    for refusal, words in zip(refusals, ["from 16", "two features", "Did you mean rate?", "99"], strict=True):
        assert (refusal.status_code, words in refusal.text) == (422, True), refusal.text
    assert tab.plan() == {"rate": 10}


def test_two_tabs_add_up_and_neither_uses_a_stale_plan(tab, tmp_path):
    other = Tab(tmp_path / "arms")
    other.do("tick", row=f"from {WRIST}", value=False)
    assert tab.post("export", do="write", name=tab.name, folder=str(tmp_path / "out")).status_code == 409
    assert tab.post("preview-export", name=tab.name).status_code == 409
    tab.do("tick", row="from next.done", value=False)
    restart()
    assert sorted(Tab(tmp_path / "arms").plan()["leave_out"]) == ["next.done", WRIST]


def test_a_line_follows_its_recordings_when_episodes_are_renumbered(tmp_path):
    takes, line = [Take(motion, length=30) for motion in range(5)], {"shift": {"action": 2}}
    tab = Tab(write_takes(tmp_path / "set", takes))
    tab.load({"for_episodes": [{"episodes": [1, 3]} | line]})
    before = tab.post("recipe", do="reset").json()["before"]
    assert tab.do("restore", before=before) == {"for_episodes": [{"episodes": [1, 3]} | line]}
    write_takes(tmp_path / "set", [takes[3], takes[0], takes[2], takes[4], Take(9)])
    restart()
    tab = Tab(tmp_path / "set")
    assert tab.plan() == {"for_episodes": [{"episodes": [0]} | line]}
    assert "not applied to 1 episode" in tab.recipe["lines"][0]["caution"]
    assert [each["length"] for each in tab.write(tmp_path / "out").episodes] == [28, 30, 30, 30, 30]


def test_previews_stay_within_their_share_of_the_cache(tab, tmp_path, data, monkeypatch):
    monkeypatch.setenv("EPISODE_BROWSER_CACHE", str(tmp_path / "cache"))

    def preview(episode):
        link = tab.post("preview-export", name=tab.name, episode=episode).json()["link"]
        return tmp_path / parse_qs(urlsplit(link).query)["source"][0]

    first = preview(2)
    assert Exported(first).stamps(0, FRONT) == [(2, step) for step in range(32)]
    WORKSPACE.recent.remember(str(first))
    assert (WORKSPACE.recent.read(), list(data.glob("layouts/*"))) == ([], [])
    room_for_one = tab.export.plan.only(0, 1).estimated_bytes + 2000
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", f"{10 * room_for_one / 1e6}MB")
    assert [preview(1)] == list(first.parent.iterdir())
    monkeypatch.setenv("EPISODE_BROWSER_CACHE_SIZE", "0")
    assert "EPISODE_BROWSER_CACHE_SIZE" in tab.post("preview-export", name=tab.name).text


def test_a_shared_server_keeps_no_recipe(tab, data, monkeypatch):
    monkeypatch.setattr(Settings, "is_shared", True)
    for route in "recipe", "load-recipe", "preview-export":
        assert tab.post(route, do="reset").status_code == 403
    assert (CLIENT.get(f"{tab.url}/recipe.json").status_code, list(data.glob("recipes/*"))) == (403, [])


def filmed(root, recordings):
    make.write_v2(root, [len(each["action"]) for each in recordings], (FRONT,), FPS, (64, 48))
    for column, name in ("action", "action"), ("observation.state", "state"):
        make.edit_feature(root, column, shape=[5], names=[f"joint_{number}" for number in range(5)])
        for episode, recording in enumerate(recordings):
            make.put_column(make.v2_rows(root, episode), column, recording[name].tolist())
    for episode, recording in enumerate(recordings):
        write_video(make.v2_video(root, episode), list(recording["frames"]), FPS)
    return root


def checks_that_fire(root):
    return {finding.check for finding in check_dataset(open_dataset(root), frames=True)}


@pytest.mark.parametrize(("late", "label"), [(6, f"Shift {FRONT} by +6"), (-5, "Shift observation.state by +5")])
def test_the_offered_shift_lines_up_pictures_and_positions(tmp_path, late, label):
    tab = Tab(filmed(tmp_path / "set", [reaching(seed, late=late, trails=7) for seed in range(4)]))
    assert tab.mend_all() == [label]
    assert not checks_that_fire(tab.write(tmp_path / "out").root) & {"camera-lag", "late-command"}


def test_the_offered_shift_puts_a_command_before_its_effect(tmp_path):
    recordings = [teleoperated(seed, lag=[2, 2, 2, 2, 2, 0]) for seed in range(4)]
    for each in recordings:
        each["action"][:, 5] = np.pad(each["action"][:-4, 5], (4, 0), "edge")
    tab = Tab(write_teleoperated(tmp_path / "set", recordings))
    assert tab.mend_all() == ["Shift action[gripper] by +5"]
    made = tab.write(tmp_path / "out")
    command, fingers = (made.by_name(name, 0)["gripper"] for name in ("action", "observation.state"))
    assert np.allclose(command[:-1], fingers[1:], atol=0.01)


def test_pictures_are_mended_only_in_the_episodes_that_have_the_fault(tmp_path):
    recordings = [arm(seed, 80) for seed in range(8)]
    sound = [scene(each, seed) for seed, each in enumerate(recordings)]
    faults = {1: np.s_[:, ::-1, ::-1], 2: np.s_[:, ::-1], 5: np.s_[..., ::-1]}
    for episode, each in enumerate(recordings):
        each["frames"] = np.ascontiguousarray(sound[episode][faults.get(episode, ...)])
    tab = Tab(filmed(tmp_path / "set", recordings))
    assert tab.mend_all() == [
        f"Turn {FRONT} by 180° in episode 1",
        f"Flip {FRONT} top to bottom in episode 2",
        f"Exchange red and blue in {FRONT} in episode 5",
    ]
    made = tab.write(tmp_path / "out")
    for episode in 0, 1, 2, 5:
        assert np.abs(made.frames(episode, FRONT)[40] - sound[episode][40].astype(int)).mean() < 8


def test_a_black_camera_is_left_out_and_a_fast_clock_is_resampled(tmp_path):
    root = write_arms(tmp_path / "arms", 3, steps=60)
    write_video(make.v2_video(root, 1, WRIST), [np.zeros((*make.SIZE[::-1], 3), np.uint8)] * 61, FPS)
    make.put_column(make.v2_rows(root, 2), "timestamp", (np.arange(62) / 22).tolist())
    tab = Tab(root)
    assert sorted(tab.mend_all()) == [f"Leave out {WRIST}", "Resample to 20 steps a second"]
    made = tab.write(tmp_path / "out")
    assert ([each["length"] for each in made.episodes], WRIST in made.info["features"]) == ([60, 61, 56], False)
