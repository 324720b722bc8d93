"""Exports beside LeRobot's own tool, and whether LeRobot loads and trains on them.

Our times include reading the result back. For the published figures, LeRobot ran on conda-forge's CPU build of PyTorch.
"""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from episode_browser import open_dataset
from episode_browser.settings import SAMPLE_SOURCE

from .figures import COMPARISON, Comparison, Row, duration, size, times, verdict
from .peers import PROJECT
from .workshop import Workshop

ROUNDS, MOST_MEGABYTES = 3, 500
PRODUCT = [sys.executable, "-m", "episode_browser"]
EXPORT = [*PRODUCT, "export"]
TRAINING_BRIEFLY = ["--steps=2", "--batch_size=2", "--num_workers=0", "--policy.device=cpu", "--save_checkpoint=false"]
WITHOUT_DOWNLOADS = ["--policy.pretrained_backbone_weights=null", "--dataset.video_backend=pyav"]


def _reviews(folder: Path, source: Path | str, *, trims: bool) -> Path:
    """Drops every tenth episode."""
    reviews = [
        {
            "episode": episode,
            "verdict": "keep" if episode % 10 else "drop",
            "trim": [11, (length or 0) - 12] if trims else None,
        }
        for episode, length in enumerate(open_dataset(source).listed_lengths() or [])
    ]
    (file := folder / f"reviews-{trims}.json").write_text(json.dumps({"reviews": reviews}))
    return file


def seconds_to_write(shop: Workshop, commands: Sequence[Sequence[object]], out: Path) -> float:
    """Runs as many of the commands at once as there are cores, and then deletes what they wrote."""
    os.sync()  # or the last trial's writing would count in this one
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        started = min(started for started, _ in pool.map(shop.peers.run, commands))
    seconds = time.monotonic() - started
    shutil.rmtree(out)
    return seconds


def export(shop: Workshop) -> Iterator[Row]:
    yield COMPARISON
    source = shop.lerobot(200)
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
        out = Path(scratch, "out")
        theirs = [shop.peers.program("lerobot", "lerobot-edit-dataset"), "--repo_id", "local/a", "--root", source]
        theirs += ["--new_repo_id", "local/b", "--new_root", out, "--operation.type", "delete_episodes"]
        dropping, trimming = (
            [*EXPORT, source, out, "--reviews", _reviews(Path(scratch), source, trims=trims)] for trims in (False, True)
        )
        scanned = ["env", f"EPISODE_BROWSER_CACHE={scratch}/cache"]
        shop.peers.run([*scanned, *PRODUCT, "check", source, "--frames"], allowed_exits=(0, 1))
        commands = [
            [*theirs, "--operation.episode_indices", str(list(range(0, 200, 10)))],
            ["cp", "-r", source, out],
            [*dropping, "--skip-decoding"],
            [*scanned, *dropping],
            [*scanned, *trimming],
        ]
        rounds = [[seconds_to_write(shop, [command], out) for command in commands] for _ in range(ROUNDS)]
        decoding = seconds_to_write(shop, [dropping], out)  # It is long enough for one trial to tell.
    tool, copying, unchecked, known, trimmed = map(statistics.median, zip(*rounds, strict=True))
    work = "Export 200 episodes without every tenth, after a scan of their frames"
    yield Comparison(work, known, "`cp -r`", copying).share(5)
    yield Comparison("The same", known, "`lerobot-edit-dataset`", tool).gain(3)
    yield Comparison("The same, with every episode trimmed", trimmed, "The same, which cannot trim", tool).gain(3)
    yield Comparison("With no scan, and `--skip-decoding`", unchecked, "The same", tool).gain(3)
    yield Comparison("With no scan, so decoding every frame", decoding, "The same, which decodes none", tool).gain()


def dry_run(shop: Workshop) -> Iterator[Row]:
    """Raises if the plans differ."""
    yield COMPARISON
    source, plans = shop.lerobot(2000), set[str]()
    with tempfile.TemporaryDirectory(dir=source.parent) as scratch:

        def seconds(cache: str) -> float:
            command = [*EXPORT, source, Path(scratch, "out"), "--dry-run"]
            started, plan = shop.peers.run(["env", f"EPISODE_BROWSER_CACHE={scratch}/{cache}", *command])
            plans.add(plan)
            return time.monotonic() - started

        scan = ["env", f"EPISODE_BROWSER_CACHE={scratch}/scanned", *PRODUCT, "check", source]
        shop.peers.run(scan, allowed_exits=(0, 1))
        rounds = [(seconds("scanned"), seconds(f"empty-{number}")) for number in range(ROUNDS)]
    if len(plans) > 1:
        raise RuntimeError("A scan has changed the plan.")
    scanned, unscanned = map(statistics.median, zip(*rounds, strict=True))
    yield Comparison("`export --dry-run` of 2,000 episodes, after `check`", scanned, "With no scan", unscanned).gain(5)


def export_memory(shop: Workshop) -> Iterator[Row]:
    """It skips the decoding, which would take a quarter of an hour, and holds only one frame at a time."""
    yield "Episodes", "Time", "Peak memory of all its processes", "Growth", "Target"
    first = None
    for episodes in 200, 2000:
        source = shop.lerobot(episodes)
        with tempfile.TemporaryDirectory(dir=source.parent) as scratch:
            started = time.monotonic()
            command = [*EXPORT, source, Path(scratch, "out"), "--reviews", _reviews(Path(scratch), source, trims=True)]
            peak = peak_megabytes([*command, "--skip-decoding"])
            seconds, first = time.monotonic() - started, first or peak
        target = verdict(f"under {MOST_MEGABYTES} MB", is_met=peak < MOST_MEGABYTES)
        yield f"{episodes:,}", duration(seconds), size(peak), times(peak / first), target


def peak_megabytes(command: Sequence[object]) -> float:
    peak = 0.0
    with subprocess.Popen(list(map(str, command)), cwd=PROJECT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _megabytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise RuntimeError("The export failed.")
    return peak


def _megabytes(pid: int) -> float:
    """Of a process and its children, counting shared pages once."""
    try:
        children = [
            child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
        ]
        own = Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]
    except (OSError, IndexError):  # it has just ended
        return 0
    return int(own) * 1024 / 1e6 + sum(_megabytes(int(child)) for child in children)


def trains(shop: Workshop) -> Iterator[Row]:
    """Raises if either LeRobot fails."""
    yield "Format", "Reader", "A shuffled batch", "The printed `lerobot-train`"
    for name, peer, release in ("lerobot-v3.0", "lerobot", "0.7.1"), ("lerobot-v2.1", "lerobot-v2", "0.3.3"):
        with tempfile.TemporaryDirectory() as scratch:
            reviews = json.loads((file := _reviews(Path(scratch), SAMPLE_SOURCE, trims=True)).read_text())
            reviews["reviews"][1] |= {"task": "Another task", "segments": [{"first": 20, "last": 30, "label": "reach"}]}
            file.write_text(json.dumps(reviews))
            _, said = shop.peers.run(
                [*EXPORT, SAMPLE_SOURCE, out := Path(scratch, "out"), "--reviews", file, "--format", name]
            )
            _, loaded = shop.peers.run([shop.peers.program(peer), "-m", "benchmarks.trials.load_export", out])
            program, *arguments = shlex.split(next(line for line in said.splitlines() if "lerobot-train" in line))
            more = [*TRAINING_BRIEFLY, *WITHOUT_DOWNLOADS, f"--output_dir={scratch}/model"]
            shop.peers.run([shop.peers.program(peer, program), *arguments, *more])
        yield name, f"lerobot {release}", loaded.splitlines()[-1].partition(" ")[2], "Ran two steps"
