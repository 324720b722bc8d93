"""Reading and checking, beside each format's own library and the other graders.

Imports count only for the first frame and for `check`, and memory is the peak of the whole process. `datasets` is told
which rows a GIA episode fills, which we have to find. Tuned, it also reads just one column, as Arrow.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Iterator

from .figures import COMPARISON, Comparison, Row
from .other_data import ROWS_PER_SHARD, gia_rows_of
from .workshop import Workshop

EPISODES, EPISODE = 200, 137
GIA_LENGTHS = 4660, 4660, 4660, 4500, 1600  # the fourth is of Alien's mean length, and starts two thirds in
GIA_POSITION = 3
GRADERS = {"deepen-grade": ("deepen", "grade"), "robovet": ("robovet", "score"), "rdq": ("rdq", "check")}


def lerobot(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    arguments = shop.lerobot(EPISODES), EPISODE
    ours, theirs = shop.peers.compare("lerobot_signals", "rerun", arguments, 21)
    work = f"Open {EPISODES} LeRobot episodes and read one's signals"
    yield Comparison(work, ours.seconds, "Rerun's `LeRobotReader`", theirs.seconds).share(1.5)
    after_another = f"{shop.lerobot(10 * EPISODES)}{os.pathsep}{arguments[0]}", EPISODE
    ours, theirs = shop.peers.compare("lerobot_signals", "rerun", after_another, 21)
    yield Comparison("The same, after another dataset", ours.seconds, "", theirs.seconds).share(1.3)
    ours, theirs = shop.peers.compare("lerobot_frame", "lerobot", arguments, 5, within=0.002)
    yield Comparison("New process to first LeRobot frame", ours.from_start, "`lerobot`", theirs.from_start).gain(5)
    yield Comparison("Its memory", ours.megabytes, "", theirs.megabytes, is_memory=True).gain(4)


def rlds(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    ours, theirs = shop.peers.compare("rlds_episode", "tfds", (shop.rlds(), 3), 7)
    yield Comparison("One 25 MB RLDS episode", ours.seconds, "TFDS, decoding skipped", theirs.seconds).gain(10)
    yield Comparison("Its memory", ours.megabytes, "", theirs.megabytes, is_memory=True).gain(5)


def gia(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    rows = list(map(gia_rows_of, GIA_LENGTHS))
    place = GIA_POSITION, sum(rows[:GIA_POSITION]), rows[GIA_POSITION]
    # Used plainly, `datasets` needs over 8 GB for one row group.
    for group, layout, prefix, against in (
        (100, "groups of 100 rows", "", "`datasets` streaming with skip"),
        (100, "groups of 100 rows", "tuned_", "`datasets`, tuned"),
        (ROWS_PER_SHARD, "one row group", "tuned_", "`datasets`, tuned"),
    ):
        arguments, has_target = (shop.gia(GIA_LENGTHS, group), *place), not prefix
        ours, theirs = shop.peers.compare("gia_actions", "datasets", arguments, 1, theirs=f"{prefix}gia_actions")
        work = f"A GIA episode's actions, {layout}"
        yield Comparison(work, ours.seconds, against, theirs.seconds).gain(100 * has_target)
        ours, theirs = shop.peers.compare("gia_frames", "datasets", arguments, 1, theirs=f"{prefix}gia_frames")
        yield Comparison("All its frames", ours.seconds, "", theirs.seconds).gain(5 * has_target)
        yield Comparison("Their memory", ours.megabytes, "", theirs.megabytes, is_memory=True).gain(5 * has_target)


def check(shop: Workshop) -> Iterator[Row]:
    """Every grader gets both sizes, since the fastest on a small dataset may be slow on a large one."""
    yield COMPARISON
    for episodes, rounds, gain in (EPISODES, 7, 1), (10 * EPISODES, 5, 1.5):
        folder = shop.lerobot(episodes)
        commands = {"ours": [sys.executable, "-m", "episode_browser", "check", folder, "--json", "--again"]}
        for peer, (program, verb) in GRADERS.items():
            commands[peer] = [shop.peers.program("graders", program), verb, folder]
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                started, printed = shop.peers.run(command, allowed_exits=(0, 1))  # 1 is for findings
                seconds[name].append(time.monotonic() - started)
                assert (
                    json.loads(printed)["scanned"] == episodes
                    if name == "ours"
                    else str(episodes) in printed.replace(",", "")
                )
        medians = {name: statistics.median(each) for name, each in seconds.items()}
        work = f"`check` of {episodes:,} episodes, without frames"
        for peer in sorted(GRADERS, key=medians.__getitem__):
            yield Comparison(work, medians["ours"], peer, medians[peer]).gain(gain)
