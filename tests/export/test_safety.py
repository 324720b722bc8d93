"""An export touches no source, and appears whole or not at all."""

import errno
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

from episode_browser import DatasetError, export_dataset, open_dataset
from episode_browser.analysis.scan import Scanner
from episode_browser.export.dataset import choices_of
from episode_browser.export.lerobot import Recipe, Runner, plan_export, shard, videos, write_export, writing
from episode_browser.jobs import Job
from loaders.sources.places import cache_folder
from loaders.sources.remote.disk import disk_cache

from ..support import lerobot as make
from ..support.editing import Take, write_takes
from ..support.exports import Exported, reviews_file
from ..support.overview import Page
from ..support.remote import restart
from ..support.server import PROJECT

COMMAND = [sys.executable, "-m", "episode_browser", "export"]


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=PROJECT, capture_output=True, encoding="utf-8")


def test_out_must_be_new_and_outside_the_source(v3, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(v3)
    for out, cause in (
        (tmp_path / "empty", "exists already"),
        (tmp_path / "link/a/out", "inside the source"),
        ("", "no folder"),
    ):
        with pytest.raises(DatasetError, match=cause):
            export_dataset(open_dataset(v3), out)


def test_an_error_is_named_before_it_begins_and_a_trim_or_a_drop_mends_it(arms, tmp_path):
    stopped = run(arms, tmp_path / "out")
    assert (stopped.returncode, "Episode 3: observation.state[elbow] is NaN" in stopped.stderr) == (2, True)
    assert not list(tmp_path.glob("*out*"))
    planned = run(
        arms, tmp_path / "out", "--dry-run", "--reviews", reviews_file(tmp_path, {"episode": 3, "trim": [51, 99]})
    )
    assert (planned.returncode, list(tmp_path.glob("*out*"))) == (0, [])
    assert planned.stdout.startswith("8 of 8 episodes, 914 steps (46 s at 20 fps)")
    Page(arms).review(3, verdict="drop")
    assert "and read it back" in run(arms, tmp_path / "out").stdout
    assert len(Exported(tmp_path / "out").episodes) == 7


def test_reviews_in_doubt_stop_it(tmp_path):
    Page(root := write_takes(tmp_path / "set", [Take(0), Take(1)])).review(1, verdict="drop")
    write_takes(root, [Take(0), Take(2)])
    with pytest.raises(DatasetError, match=r"(?s)may hold 1 episode that you dropped.*--allow unsettled"):
        export_dataset(open_dataset(root), tmp_path / "out")
    assert len(Exported(export_dataset(open_dataset(root), tmp_path / "out", allow="unsettled")).episodes) == 2


def test_a_full_disk_leaves_nothing(v3, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(videos.VideoWriter, "close", full)
    with pytest.raises(DatasetError, match=r"out: it cannot be written \(No space left"):
        export_dataset(open_dataset(v3), tmp_path / "out")
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize(
    ("target", "name", "spoil", "cause"),
    [
        (videos, "_first_frame", lambda right: lambda *given: max(right(*given) - 1, 0), "a copied frame differs"),
        (shard, "numbers_of", lambda right: lambda *given: right(*given)[:, ::-1], "action differs from action"),
        (shard, "numbers_of", lambda right: lambda *given: np.roll(right(*given), 1, 0), "action differs from action"),
        (shard, "as_column", lambda right: lambda rows, shape: right(rows.round(), shape), "action differs"),
    ],
)
def test_a_wrong_result_is_not_reported_as_success(v3, tmp_path, monkeypatch, target, name, spoil, cause):
    monkeypatch.setattr(target, name, spoil(getattr(target, name)))
    with pytest.raises(DatasetError, match=cause):
        export_dataset(
            open_dataset(v3), tmp_path / "out", reviews=reviews_file(tmp_path, {"episode": 0, "trim": [1, 9]})
        )
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_leaves_no_dataset_and_the_next_export_tidies_up(tmp_path, ending):
    root = write_takes(tmp_path / "set", [Take(episode, episode, 2000) for episode in range(4)], 30)
    with subprocess.Popen(
        [*COMMAND, root, tmp_path / "out", "--reencode"], cwd=PROJECT, stdout=subprocess.DEVNULL
    ) as process:
        while not list(tmp_path.glob(".out*/shards/*.parquet")) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(ending)
    assert (process.returncode, (tmp_path / "out").exists()) == (
        {signal.SIGKILL: -9, signal.SIGINT: 130}[ending],
        False,
    )
    assert len(list(tmp_path.glob(".out*"))) == (ending == signal.SIGKILL)
    time.sleep(1.5 * (ending == signal.SIGKILL))  # its workers look once a second whether it still lives
    export_dataset(open_dataset(root), tmp_path / "out")
    assert not list(tmp_path.glob(".out*"))


def test_only_the_kept_episodes_of_a_remote_source_are_fetched(hub, v2, tmp_path):
    commit = hub.push("org/arms", v2)
    reviews = reviews_file(tmp_path, *({"episode": at, "verdict": "keep"} for at in (1, 3)))
    exported = Exported(export_dataset(open_dataset("org/arms"), tmp_path / "out", reviews=reviews, only_kept=True))
    assert [exported.stamps(at, make.FRONT)[-1] for at in range(2)] == [(1, 13), (3, 8)]
    assert [bool(hub.storage.asked(f"episode_{at:06d}")) for at in range(5)] == [False, True, False, True, False]
    assert [exported.origin["sources"][0][key] for key in ("location", "revision")] == [
        "hf://datasets/org/arms",
        commit,
    ]


def test_a_cluster_writes_the_same(v3, tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        done = run(v3, tmp_path / "out", "--reencode", "--scheduler", cluster.scheduler_address)
    assert done.returncode == 0, done.stderr
    assert Exported(tmp_path / "out").stamps(4, make.WRIST) == [(4, step) for step in range(25)]


def export_on(executor, root, out, workers=2):
    runner = Runner(executor, workers, Job("export"))
    write_export(plan_export(choices_of([open_dataset(root)], [], Recipe()), Recipe(), runner), out, runner)
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def test_neither_the_number_of_workers_nor_a_repeated_task_changes_a_byte(v3, tmp_path, monkeypatch):
    class Repeating(ThreadPoolExecutor):
        """Runs each task again, as a cluster does for a lost worker, and that attempt dies half way."""

        def submit(self, work, item):
            (first := super().submit(work, item)).result()
            with monkeypatch.context() as patch, suppress(ZeroDivisionError):
                patch.setattr(videos.VideoWriter, "copy", lambda *_: 1 / 0)
                patch.setattr(shard, "numbers_of", lambda *given, right=shard.numbers_of: right(*given) * 0)
                work(item)
            return first

    monkeypatch.setattr(writing, "MIN_SHARD", 1)
    with ThreadPoolExecutor(1) as plain, Repeating(1) as repeating:
        assert export_on(repeating, v3, tmp_path / "again", workers=40) == export_on(plain, v3, tmp_path / "once")


def test_a_task_that_keeps_killing_a_clusters_workers_is_explained(v3, tmp_path, monkeypatch):
    from distributed import KilledWorker

    def killing(_shard):
        raise KilledWorker("write_shard", None, 3)

    monkeypatch.setattr(writing, "write_shard", killing)
    with ThreadPoolExecutor(1) as pool, pytest.raises(DatasetError, match="a worker process died"):
        export_on(pool, v3, tmp_path / "out")
    assert not list(tmp_path.glob("*out*"))


def answer(root):
    scanner = Scanner(open_dataset(root))
    before = scanner.results.snapshot().trainer
    for position in range(len(scanner.dataset)):
        scanner.scan_one(position)
    return before.loads, scanner.results.snapshot().trainer


def test_whether_lerobot_loads_a_source_as_it_is(v2, tmp_path):
    assert answer(v2)[1].reasons == [
        "It is in format v2.1, and current LeRobot reads only v3.",
        "Episode 0 has no column index. The same goes for 4 other episodes.",
    ]
    out = export_dataset(open_dataset(v2), tmp_path / "out")
    unscanned, scanned = answer(out)
    assert (unscanned, scanned.loads) == (None, True)
    rows = out / "data/chunk-000/file-000.parquet"
    times = np.array(Exported(out).column("timestamp"))
    make.put_column(rows, "timestamp", times + 2e-4 * (np.arange(len(times)) == 25))
    (out / "meta/stats.json").unlink()
    assert answer(out)[1].reasons == [
        "meta/stats.json is missing.",
        f"Episode 1 has timestamps up to 0.0002 s off the frames of {make.FRONT}, where LeRobot allows 0.0001 s.",
    ]
    next(out.glob(f"videos/{make.FRONT}/*/*.mp4")).unlink()
    checked = subprocess.run([*COMMAND[:-1], "check", out], cwd=PROJECT, capture_output=True, encoding="utf-8")
    assert (
        f"Episode 0 has no frames of {make.FRONT}: the file is missing. The same goes for 4 other episodes."
        in checked.stdout
    )


def test_a_remote_episode_is_not_fetched_again_for_its_stored_review(hub, v2, tmp_path):
    hub.push("org/arms", v2)
    Page("org/arms").review(2, verdict="drop")
    shutil.rmtree(cache_folder() / "scans")
    disk_cache().disk.clear()
    restart()
    asked = len(hub.storage.asked("episode_000002"))
    export_dataset(open_dataset("org/arms"), tmp_path / "out")
    assert len(hub.storage.asked("episode_000002")) == asked
