"""Whether a policy gains from `suggest`. The demonstrations are simulated, and the policy sees states, not pictures."""

import json
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from episode_browser import open_dataset
from episode_browser.analysis.scan.workers import core_count
from loaders.readers.steps import Array
from tests.support.carrying import NAMES, write_rows

from .figures import Row, verdict
from .workshop import Workshop

# The crews are those of trials/operators.py.
TRIALS = ("basketball", "mixed"), ("push-wall", "clumsy"), ("coffee-pull", "mostly failing")
SEEDS = range(3)
SELECTIONS = "All data", "Random", "Shortest", "Oracle", "Suggested"
LEAST_CLOSED, MOST_LOST = 0.8, 0.05


def policy(shop: Workshop) -> Iterator[Row]:
    """Random and Shortest have as many episodes as Suggested. The Oracle has the careful operator's successes."""
    shop.peers.program("metaworld")
    yield "Task", "Operators", *SELECTIONS, "Suggested, by seed", "Sound episodes dropped"
    rates, losses = [], []
    with ThreadPoolExecutor(core_count()) as pool:
        running = [
            ([pool.submit(_trial, shop, task, crew, seed) for seed in SEEDS], pool.submit(_share_lost, shop, task))
            for task, crew in TRIALS
        ]
        for names, (trials, loss) in zip(TRIALS, running, strict=True):
            by_seed = np.array([each.result() for each in trials])
            rates.append(by_seed.mean(axis=0))
            losses.append(loss.result())
            yield *names, *_percent(*rates[-1]), ", ".join(_percent(*by_seed[:, -1])), *_percent(losses[-1])
    means, lost = np.mean(rates, axis=0), float(np.mean(losses))
    everything, _, _, oracle, suggested = means
    closed = (suggested - everything) / (oracle - everything)
    gain = verdict(f"Closes {closed:.0%} of the gap, of {LEAST_CLOSED:.0%}", is_met=closed >= LEAST_CLOSED)
    yield "Mean", "", *_percent(*means), gain, verdict(f"{lost:.1%}, of {MOST_LOST:.0%}", is_met=lost <= MOST_LOST)


def _percent(*shares: float) -> list[str]:
    return [f"{share:.0%}" for share in shares]


def _simulate(shop: Workshop, *arguments: object) -> str:
    return shop.peers.run([shop.peers.program("metaworld"), "-m", "benchmarks.trials.with_metaworld", *arguments])[1]


def _recorded(shop: Workshop, task: str, crew: str, seed: int, folder: Path) -> tuple[list[Array], Array]:
    """Returns each episode's rows, and whether the oracle takes it."""
    _simulate(shop, "record", task, seed, crew, folder / "recorded.npz")
    with np.load(folder / "recorded.npz") as stored:
        return np.split(stored["rows"], stored["lengths"].cumsum()[:-1]), stored["successes"] & stored["is_careful"]


def _as_suggested(shop: Workshop, episodes: list[Array], folder: Path) -> tuple[Array, int]:
    """Returns the rows that an export with the suggestions holds, and how many episodes they keep."""
    edges = np.cumsum([len(names) for names in NAMES.values()])[:-1]
    fields = [dict(zip(NAMES, np.split(rows, edges, axis=1), strict=True)) for rows in episodes]
    source, reviews, out = write_rows(folder / "source", fields), folder / "suggested.json", folder / "out"
    command = [sys.executable, "-m", "episode_browser"]
    reviews.write_text(shop.peers.run([*command, "suggest", source, "--json"])[1])
    shop.peers.run([*command, "export", source, out, "--reviews", reviews])
    rows = np.vstack([np.hstack([each.signals[name].rows for name in NAMES]) for each in open_dataset(out)])
    return rows, len(json.loads(reviews.read_text())["keep"])


def _trial(shop: Workshop, task: str, crew: str, seed: int) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        episodes, is_best = _recorded(shop, task, crew, seed, folder := Path(scratch))
        suggested, count = _as_suggested(shop, episodes, folder)
        choices = [
            range(len(episodes)),
            np.random.default_rng(seed).choice(len(episodes), count, replace=False),
            np.argsort(list(map(len, episodes)), kind="stable")[:count],
            np.flatnonzero(is_best),
        ]
        selections = [*(np.vstack([episodes[at] for at in chosen]) for chosen in choices), suggested]
        files = [folder / f"{name}.npy" for name in SELECTIONS]
        for file, rows in zip(files, selections, strict=True):
            np.save(file, rows)
        return list(map(float, _simulate(shop, "train", task, seed, *files).split()))


def _share_lost(shop: Workshop, task: str) -> float:
    """It counts the careful operator's few true failures too."""
    with tempfile.TemporaryDirectory() as scratch:
        episodes, _ = _recorded(shop, task, "sound", len(SEEDS), Path(scratch))
        return 1 - _as_suggested(shop, episodes, Path(scratch))[1] / len(episodes)
