"""What goes into `action` and `observation.state`."""

import numpy as np
import pytest

from episode_browser import export_dataset, open_dataset
from loaders.model.signals import Role, Signal

from ..support.exports import Exported, wave
from ..support.uneven import Given, moving

STEPS = 12
CLOCK = np.arange(STEPS)[:, None] * 0.05
WIDE, ARM, HAND, BASE = (wave(STEPS, width, seed) for seed, width in enumerate([8, 6, 1, 2]))
STILL = np.zeros((STEPS, 2), "f4")

# The signals of one role, and which of them make up its vector.
ACTIONS = {
    "a vector and its parts": ({"cmd/left": WIDE[:, :4], "cmd/right": WIDE[:, 4:], "cmd/vector": WIDE}, "cmd/vector"),
    "a part that rests": ({"cmd/arm": ARM, "cmd/hand": STILL, "cmd/all": np.hstack([ARM, STILL])}, "cmd/all"),
    "a copy in another type": ({"actions": ARM, "sent": ARM.astype("f8")}, "actions"),
    "a processed copy": ({"processed_actions": ARM * 2 + 1, "actions": ARM}, "actions"),
    "two versions": ({"clipped_action": ARM.clip(-0.5, 0.5), "raw_action": ARM}, "raw_action"),
    "changes and poses beside joints": (
        {"action.joints": ARM, "action.delta_joints": ARM / 9, "action.eef_pose": WIDE, "action.gripper": HAND},
        ["action.joints", "action.gripper"],
    ),
    "two hands that do the same": ({"left_gripper": HAND, "right_gripper": HAND}, ["left_gripper", "right_gripper"]),
    "a resting hand beside a resting joint": ({"arm": np.hstack([ARM, STILL]), "hand": STILL}, ["arm", "hand"]),
    "wheels apart": ({"base_action": BASE, "action": ARM}, ["action", "base_action"]),
    "wheels that never turn": ({"action": ARM, "base_action": STILL}, "action"),
    "a trajectory's clock": ({"/cmd/positions": ARM, "/cmd/time_from_start": CLOCK}, "/cmd/positions"),
}
STATES = {
    "a controller's report": (
        {
            f"/arm/state/{part}/positions": wave(STEPS, 6, at)
            for at, part in enumerate(["reference", "feedback", "error"])
        },
        "/arm/state/feedback/positions",
    ),
    "feedback beside the joints": (
        {"/joint_states/position": WIDE, "/arm/state/actual/positions": ARM},
        "/joint_states/position",
    ),
    "a simulator beside observations": ({"states": WIDE, "obs/joint_pos": ARM}, "obs/joint_pos"),
    "a simulator's tree": ({"obs/joint_pos": ARM, "states/rigid_object/cube": WIDE}, "obs/joint_pos"),
    "an environment's": ({"obs": ARM, "env_states": WIDE}, "obs"),
    "LeRobot's of the scene": ({"obs/qpos": ARM, "observation.environment_state": WIDE}, "obs/qpos"),
    "MuJoCo's, which begins with its time": ({"states": np.hstack([CLOCK, WIDE])}, None),
    "a robot's own": ({"states": WIDE}, "states"),
    "clocks": ({"obs/qpos": ARM, "obs/time": CLOCK, "obs/received": CLOCK + 1.7e9}, "obs/qpos"),
    "a generator's notes": ({"obs/eef_pos": BASE, "obs/datagen_info/object_pose": ARM}, "obs/eef_pos"),
    "a goal": ({"obs/observation": ARM, "obs/desired_goal": BASE}, ["obs/observation", "obs/desired_goal"]),
}


@pytest.mark.parametrize("case", [*ACTIONS, *STATES])
def test_the_parts_of_a_vector(tmp_path, case):
    role, name = (Role.ACTION, "action") if case in ACTIONS else (Role.STATE, "observation.state")
    arrays, expected = (ACTIONS | STATES)[case]
    signals = {own: each for own, each in moving(99).items() if own != name and role is Role.STATE}
    signals |= {own: Signal(values, role) for own, values in arrays.items()}
    exported = Exported(export_dataset(Given([signals]), tmp_path / "out", allow="no-motion"))
    fields, parts = exported.origin["fields"], [expected] if isinstance(expected, str) else expected or []
    assert fields.get(name) == expected
    if parts:
        np.testing.assert_array_equal(exported.column(name), np.hstack([arrays[part] for part in parts]))
    notes = " ".join(exported.origin["notes"])
    for other in arrays.keys() - set(parts):
        assert other in fields.values()
        assert other in notes
    is_plain = expected in ("action", "actions", "states", "obs", None)
    assert (f"What goes into {name} is a guess" in notes) != is_plain


def test_a_copy_in_one_episode_is_not_one_in_all(tmp_path):
    episodes = [{"arm": Signal(ARM, Role.ACTION), "tool": Signal(tool, Role.ACTION)} for tool in (ARM[:, :2], BASE)]
    assert Exported(export_dataset(Given(episodes), tmp_path / "out")).origin["fields"]["action"] == ["arm", "tool"]


def test_a_clock_among_the_dimensions_stays_out(tmp_path):
    signal = Signal(np.hstack([BASE[:, :1], CLOCK, BASE[:, 1:]]), Role.STATE, ["x", "timestamp", "y"])
    exported = Exported(export_dataset(Given([{"pose": signal}]), tmp_path / "out"))
    assert exported.by_name("observation.state", 0) == {"x": BASE[:, 0].tolist(), "y": BASE[:, 1].tolist()}
    assert exported.by_name("pose", 0)["timestamp"] == CLOCK[:, 0].tolist()


def test_the_layouts_roles_overrule_a_guess(tmp_path):
    np.savez(path := tmp_path / "run.npz", action=ARM, steer=HAND, states=np.hstack([CLOCK, WIDE]))
    dataset = open_dataset(path, layout={"roles": {"action": "other", "steer": "action", "states": "state"}})
    origin = Exported(export_dataset(dataset, tmp_path / "out", fps=10, task="Drive")).origin
    assert origin["fields"] == {"action": "steer", "observation.state": "states", "action_": "action"}
    assert origin["notes"] == []
