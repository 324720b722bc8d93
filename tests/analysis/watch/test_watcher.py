"""Recorders at work, and what is said of their episodes."""

import fcntl
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import numpy as np
import pyarrow.parquet as pq
import pytest

from episode_browser import DatasetError
from episode_browser.analysis.watch import verdict, watcher

from ...support import blocks, hdf5, lerobot, logs
from ...support.recordings import arm
from ...support.remote import restart
from ...support.watching import Watching, record, write_blocks

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells which files are open.")


def spoil(episode, recording):
    if episode == 4:
        recording["frames"][:] = 0
    if episode == 5:
        recording["state"][:, 1] = 0.25


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_blocks(tmp_path_factory.mktemp("blocks") / "all", 8, spoil, shifts=(6, 7))


def open_files_in(folder):
    paths = []
    for number in os.listdir("/proc/self/fd") if sys.platform == "linux" else ():
        with suppress(OSError):
            paths.append(os.readlink(f"/proc/self/fd/{number}"))
    return [path for path in paths if path.startswith(str(folder))]


def test_each_fault_is_said_for_the_first_episode_that_has_it(original, tmp_path):
    watching, said = Watching(tmp_path), []
    assert (watching.said(), watching.state) == ([], ("waiting", None))
    for episode in range(8):
        record(original, tmp_path, episode)
        said += watching.said()
    faults = {4: ["black-camera"], 5: ["dead-joint"], 6: ["scene-change"]}
    assert said == [(episode, faults.get(episode, [])) for episode in range(8)]
    assert open_files_in(tmp_path) == []


def test_a_video_is_waited_for_and_a_broken_one_is_said_in_the_end(original, tmp_path):
    record(original, tmp_path, 0)
    watching = Watching(tmp_path)
    assert watching.said() == []
    assert [each.episode for each in watching.status.verdicts] == [0]
    record(original, tmp_path, 1, without=".mp4")
    assert (watching.said(60), watching.state) == ([], ("writing", 1))
    video, whole = lerobot.v2_video(tmp_path, 1), lerobot.v2_video(original, 1).read_bytes()
    video.write_bytes(whole[:500])
    assert (watching.said(90), watching.status.newest) == ([], 0)
    record(original, tmp_path, 2)
    assert watching.said() == [(1, ["unreadable"]), (2, [])]
    video.write_bytes(whole)
    assert watching.said() == [(1, [])]
    record(original, tmp_path, 3, without=".mp4")
    assert watching.said(200) == [(3, ["unreadable"])]
    # The operator records it again, and the camera is black this time.
    shutil.copyfile(lerobot.v2_rows(original, 3), lerobot.v2_rows(tmp_path, 3))
    lerobot.v2_video(tmp_path, 3).parent.mkdir(parents=True)
    shutil.copyfile(lerobot.v2_video(original, 4), lerobot.v2_video(tmp_path, 3))
    assert watching.said() == [(3, ["black-camera"])]


@on_linux
def test_lerobot_v3_is_waited_for_until_its_files_have_their_footers(v3):
    paths = [lerobot.v3_listing(v3), lerobot.v3_rows(v3, 2)]
    writers = []
    for path in paths:
        table = pq.read_table(path)
        writers.append(pq.ParquetWriter(path, table.schema))
        writers[-1].write_table(table)
    watching = Watching(v3)
    assert (watching.said(600), watching.status.state) == ([], "writing")
    assert "meta/episodes/chunk-000/file-000.parquet" in watching.status.remark
    for writer in writers:
        writer.close()
    verdicts = watching.wait()
    assert (verdicts[-1].episode, verdicts[-1].steps) == (4, lerobot.LENGTHS[4])
    assert [each for each in verdicts if each.level == "error"] == []


def write_take(folder, name, seed):
    recording = arm(seed, 100 + seed)
    np.savez(folder / f"{name}.npz", action=recording["action"], state=recording["state"])


def test_an_episode_is_known_by_its_file_where_numbers_shift(tmp_path):
    for seed, name in enumerate(["apple", "cherry", "plum"]):
        write_take(tmp_path, name, seed)
    watching = Watching(tmp_path)
    watching.wait()
    (tmp_path / "apple.npz").unlink()
    assert watching.wait() == []
    write_take(tmp_path, "banana", 7)
    assert [(each.episode, each.steps) for each in watching.wait()] == [(0, 107)]
    write_take(tmp_path, "cherry", 8)
    assert [(each.episode, each.steps) for each in watching.wait()] == [(1, 108)]
    assert watching.status.newest == 1


def test_a_verdict_reads_no_earlier_episode_again(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "COMPARED", 3)
    monkeypatch.setattr(watcher, "SAMPLED_EPISODES", 3)
    for number in range(12):
        write_take(tmp_path, f"take_{number}", number)
    watching, measured, measure = Watching(tmp_path), [], verdict.measure
    monkeypatch.setattr(verdict, "measure", lambda *given, **more: measured.extend(given[1]) or measure(*given, **more))
    watching.wait()
    assert set(measured) == {8, 9, 10, 11}
    measured.clear()
    write_take(tmp_path, "take_12", 12)
    assert [(each.episode, each.compared_with) for each in watching.wait()] == [(12, 3)]
    assert measured == [12]


def test_a_table_that_ends_in_mid_line_or_is_held_open_is_waited_for(tmp_path):
    def text(seed):
        return "action_0,action_1,action_2\n" + "".join(f"{a},{b},{c}\n" for a, b, c, *_ in arm(seed, 100)["action"])

    (tmp_path / "take_0.csv").write_text(text(0))
    watching, whole = Watching(tmp_path), text(1)
    cut = whole.index("\n", 1000)
    (tmp_path / "take_1.csv").write_text(whole[: cut + 4])
    assert (watching.said(60), watching.state) == ([], ("writing", 1))
    with (tmp_path / "take_1.csv").open("w") as file:
        print(whole[:cut], file=file, flush=True)
        assert sys.platform != "linux" or watching.said(600) == []
        file.write(whole[cut + 1 :])
    assert [(each.episode, each.steps, each.level) for each in watching.wait()] == [(1, 100, "ok")]


def test_a_log_that_can_be_read_while_it_grows_is_waited_for(tmp_path):
    whole = logs.write_log(tmp_path / "whole/run").read_bytes()
    (folder := tmp_path / "logs").mkdir()
    watching = Watching(folder)
    (folder / "run_0.mcap").write_bytes(whole[: len(whole) * 3 // 4])
    assert (watching.said(60), watching.state) == ([], ("writing", 0))
    (said,) = watching.wait(120)
    assert "has no index at its end" in " ".join(each.message for each in said.problems)
    (folder / "run_0.mcap").write_bytes(whole)
    assert [each.steps for each in watching.wait()] == [len(logs.FRONT_TIMES)]


@on_linux
def test_a_recorder_that_holds_its_bag_keeps_it_to_itself(tmp_path):
    watching = Watching(tmp_path)
    bag = logs.write_log(tmp_path / "run_0", "sqlite")
    before = sorted(tmp_path.rglob("*"))
    with closing(sqlite3.connect(next(bag.glob("*.db3")), timeout=0, isolation_level=None)) as database:
        assert (watching.said(600), watching.state) == ([], ("writing", 0))
        database.executescript("BEGIN EXCLUSIVE; COMMIT")
    assert [each.steps for each in watching.wait()] == [len(logs.FRONT_TIMES)]
    assert sorted(tmp_path.rglob("*")) == before


@on_linux
def test_an_hdf5_file_is_never_locked_and_is_judged_once_its_recorder_lets_go(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", lambda *_: pytest.fail("Even a brief lock makes a recorder's open fail."))
    hdf5.write_aloha(tmp_path / "task", [0, 1])
    watching = Watching(tmp_path / "task")
    watching.wait()
    path = shutil.move(hdf5.write_aloha(tmp_path / "next", [2]) / "episode_2.hdf5", tmp_path / "task")
    code = "import h5py, sys\nwith h5py.File(sys.argv[1], 'a'):\n print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert (watching.said(600), watching.state) == ([], ("writing", 2))
    assert [(each.episode, each.steps) for each in watching.wait()] == [(2, hdf5.length_of(2))]


def test_a_server_is_asked_only_every_few_seconds(original, web, tmp_path):
    record(original, tmp_path / "live", 3)
    for episode in range(3):
        record(original, tmp_path / "live", episode)
    record(original, tmp_path / "live", 3)
    watching = Watching(f"{web.url}/live")
    assert watching.said(30) == []
    assert watching.watcher.rest_s >= 5
    record(original, tmp_path / "live", 4)
    restart()  # What the server said is otherwise trusted for five seconds.
    assert watching.said(30) == [(4, ["black-camera"])]


def test_a_location_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(DatasetError, match="nowhere"):
        Watching(tmp_path / "nowhere")


def write_folder(folder, seed, video=None):
    folder.mkdir(exist_ok=True)
    recording = blocks.recording(seed)
    np.savez(folder / "steps.npz", action=recording["action"], state=recording["state"])
    if video:
        shutil.copyfile(video, folder / "front.mp4")


def test_a_folder_is_waited_for_until_its_video_has_come(original, tmp_path):
    sound, black = (lerobot.v2_video(original, episode) for episode in (0, 4))
    watching, folders = Watching(tmp_path), [tmp_path / f"2026-03-01_10-0{minute}-00" for minute in range(5)]
    for number in 0, 1:
        write_folder(folders[number], number, sound)
        assert watching.said() == [(number, [])]
    write_folder(folders[2], 2)
    assert (watching.said(60), watching.state) == ([], ("writing", 2))
    (folders[2] / "front.mp4").write_bytes(black.read_bytes()[:300])
    assert (watching.said(60), watching.state) == ([], ("writing", 2))
    shutil.copyfile(black, folders[2] / "front.mp4")
    assert watching.said() == [(2, ["black-camera"])]
    shutil.rmtree(folders[0])
    write_folder(folders[3], 3)
    assert watching.said(30) == []
    write_folder(folders[4], 4, sound)
    assert watching.said() == [(3, ["unreadable"]), (4, [])]
    assert open_files_in(tmp_path) == []
