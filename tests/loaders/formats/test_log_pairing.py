"""Which messages of a log make a step, and that reviews keep their episode when this is read better."""

import random

import numpy as np
import pytest

from episode_browser import open_dataset
from episode_browser.curation.reviews.pictures import picture_hash
from loaders.model.signals import Role

from ...support import logs
from ...support.logs import FRONT, JOINTS, WRIST, in_json, write_log, write_mcap
from ...support.stamps import read_stamp, stamp
from .test_logs import POSITION, assert_in_step

SEPARATOR = "=" * 80


def out_of_order():
    events = logs.events()
    return events[1::2] + events[::2]


def shuffled():
    return random.Random(0).sample(logs.events(), len(logs.events()))


@pytest.mark.parametrize("kind", ["mcap", "ros1"])
@pytest.mark.parametrize("messages", [out_of_order, shuffled, lambda: logs.events()[::-1]])
def test_messages_are_taken_in_the_order_of_their_times(tmp_path, kind, messages):
    dataset = open_dataset(write_log(tmp_path / "a", kind, messages()))
    assert_in_step(dataset[0])
    assert (dataset.fps, dataset[0].warnings) == (20, [])
    assert (np.diff(dataset[0].signals["time"].values) > 0).all()


def idl_log(path, *, holds_header=True):
    parts = {
        "arm/msg/Goal": """#ifndef ARM_GOAL
            #define ARM_GOAL
            #include "std_msgs/msg/Header.idl"
            module arm { module msg {
              struct Goal { std_msgs::msg::Header header; string text; sequence<double> to; }; }; };
            #endif""",
        "std_msgs/msg/Header": """#include "builtin_interfaces/msg/Time.idl"
            module std_msgs { module msg {
              @verbatim (language="comment", text="Standard metadata, #1")
              struct Header { builtin_interfaces::msg::Time stamp; string frame_id; }; }; };""",
        "builtin_interfaces/msg/Time": "module builtin_interfaces { module msg {"
        " struct Time { int32 sec; uint32 nanosec; }; }; };",
    }
    text = "".join(
        f"{SEPARATOR}\nIDL: {name}\n{part}\n" for name, part in list(parts.items())[: 3 if holds_header else 1]
    )
    head = b"\0\1\0\0" + np.int32([7, 0, 4]).tobytes() + b"arm\0" + np.int32(8).tobytes() + b"Wave it\0\1\0\0\0"
    schema = "arm/msg/Goal", "ros2idl", text.encode()
    messages = [(at, "/instruction", schema, "cdr", head + np.float64(at / 2).tobytes()) for at in range(3)]
    return write_mcap(path, messages + [in_json(at, "/count", {"data": at}) for at in range(3)])


@pytest.mark.parametrize("holds_header", [True, False])
def test_idl_may_include_other_definitions(tmp_path, holds_header):
    episode = open_dataset(idl_log(tmp_path / "a.mcap", holds_header=holds_header))[0]
    assert episode.signals["/instruction/to"].values.ravel().tolist() == [0, 0.5, 1]
    assert (episode.signals["/instruction/header/stamp"].values[0], episode.task, episode.warnings) == (
        7,
        "Wave it",
        [],
    )


def stamped_log(path, front=0.1, wrist=0.04, joints=0.0, clock=lambda at: logs.START / 1e9 + at, order=1):
    """All are taken 20 times a second, and each arrives so late, with jitter. `clock` gives the stamps."""
    jitter, messages = np.random.default_rng(0).uniform(0.9, 1.2, 40), []
    for step, at in enumerate(np.arange(40) / 20):
        picture = logs.compressed(logs.png(stamp(0, step)))
        state = logs.joint_state(["step"], [step])
        for topic, delay, content in (FRONT, front, picture), (WRIST, wrist, picture), (JOINTS, joints, state):
            messages.append(
                (at + delay + min(delay, 0.1) * (jitter[step] - 1), topic, *content, round(clock(at) * 1e9))
            )
    return write_log(path, messages=sorted(messages, key=lambda message: message[0])[::order], chunk_size=2000)


def paired(episode):
    steps = range(len(episode))
    shown = [[read_stamp(episode.cameras[topic][step])[1] for step in steps] for topic in (FRONT, WRIST)]
    return [*shown, episode.signals[POSITION].values[:, 0].tolist()]


@pytest.mark.parametrize(
    "late",
    [{}, {"front": 0.02, "wrist": 0.3}, {"front": 0, "wrist": 0, "joints": 0.12}, {"clock": lambda at: 500 + at}],
)
@pytest.mark.parametrize("clock", [FRONT, JOINTS])
def test_what_arrives_late_is_paired_by_when_it_was_taken(tmp_path, late, clock):
    episode = open_dataset(stamped_log(tmp_path / "a", **late), layout={"clock": clock})[0]
    assert paired(episode) == [list(range(40))] * 3
    assert np.allclose(episode.times, np.arange(40) / 20, atol=1e-5)
    assert (episode.warnings, episode.cameras[WRIST].first_step) == ([], 0)
    assert "ms late" in episode.metadata["header stamps"]


@pytest.mark.parametrize(
    ("late", "said"), [({"clock": lambda at: 9 + at / 2, "front": 0.22}, "0.1 s"), ({"front": 1.22}, "1.2 s")]
)
def test_a_delay_that_cannot_be_made_good_is_reported(tmp_path, late, said):
    episode = open_dataset(stamped_log(tmp_path / "a", wrist=0, **late))[0]
    assert episode.signals[POSITION].values[0, 0] > 3
    (warning,) = map(str, episode.read_warnings)
    assert f"stamps, the pictures of {FRONT} are {said} older" in warning


def reordered_log(path):
    """Each joint's value is its place in the alphabet."""
    messages = []
    for at, names in enumerate(["abc", "cab", "bac"]):
        values = ["abc".index(name) for name in names]
        states = {"joint_names": list(names), "interface_values": [{"values": [value]} for value in values]}
        plan = {"joint_names": list(names), "points": [{"positions": values}] * 3}
        messages += [in_json(at, "/dynamic", states), in_json(at, "/plan", plan)]
    return write_mcap(path.with_suffix(".mcap"), messages)


def test_joints_keep_their_places_in_whatever_order_they_are_listed(tmp_path):
    signals = open_dataset(reordered_log(tmp_path / "a"))[0].signals
    for place in range(3):
        assert signals[f"/dynamic/interface_values/{place}/values"].values.tolist() == [[place]] * 3
        assert signals[f"/plan/points/{place}/positions"].values.tolist() == [[0, 1, 2]] * 3


def unmeasured_log(path, position=(1, 2, np.nan)):
    kind, fields = logs.joint_state("abc", position)
    fields |= {"velocity": np.array([np.nan, 3, 4]), "effort": np.full(3, np.nan)}
    return write_log(path, messages=[(at, JOINTS, kind, fields) for at in range(3)])


def test_what_a_robot_does_not_measure_is_no_signal(tmp_path):
    episode = open_dataset(unmeasured_log(tmp_path / "a"))[0]
    states = {name: each.names for name, each in episode.signals.items() if each.role is Role.STATE}
    assert states == {POSITION: ["a", "b"], f"{JOINTS}/velocity": ["b", "c"]}
    assert (episode.warnings, episode.metadata["not measured"][f"{JOINTS}/effort"]) == ([], "a, b, c")
    assert "NaN" in open_dataset(unmeasured_log(tmp_path / "b", [np.nan] * 3))[0].warnings[0]


@pytest.mark.parametrize(
    ("write", "digest"),
    [
        (lambda path: stamped_log(path, 0, 0), 3129353501625408705),
        (lambda path: stamped_log(path, 0, 0, order=-1), 2862813715492122971),
        (lambda path: idl_log(path.with_suffix(".mcap")), 725081855607773397),
        (reordered_log, 5815900581600367898),
        (stamped_log, 1065731670421037407),
        (unmeasured_log, 2086777163118680696),
    ],
    ids=["plain", "out of order", "IDL", "reordered", "late", "unmeasured"],
)
def test_the_digest_is_the_one_that_release_0_2_0_gave(tmp_path, write, digest):
    assert open_dataset(write(tmp_path / "a"))[0].digest == digest


def test_the_fingerprint_goes_on_pairing_by_log_times(tmp_path):
    late, unstamped = stamped_log(tmp_path / "a"), stamped_log(tmp_path / "b", clock=lambda _: 0)
    assert paired(open_dataset(late)[0]) != paired(open_dataset(unstamped)[0])
    assert picture_hash(open_dataset(late)[0]) == picture_hash(open_dataset(unstamped)[0])
