"""Arrays and tables in nobody's published layout."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr
from PIL import Image

from episode_browser import DatasetError, open_dataset
from loaders import Role, UnclearEpisodesError

from ...support.lerobot import png
from ...support.stamps import read_stamp, stamp, write_video

LENGTHS = [7, 4, 9]
ENDS = np.cumsum(LENGTHS)


def episode_arrays(episode, extra=0):
    """`extra` is 1 for an observation after the last action."""
    steps = np.arange(LENGTHS[episode] + extra)
    return {
        "action": np.float32([[episode, step + 0.5] for step in steps[: LENGTHS[episode]]]),
        "obs/state": np.float32([[episode, -step, 1] for step in steps]),
        "obs/image": np.stack([stamp(episode, step) for step in steps]),
    }


def flat(extra=0):
    return {name: np.concatenate([episode_arrays(at, extra)[name] for at in range(3)]) for name in episode_arrays(0)}


def assert_episodes(dataset, has_pictures=True):
    assert [len(episode) for episode in dataset] == LENGTHS
    for position, episode in enumerate(dataset):
        by_role = {signal.role: signal.values for signal in episode.signals.values()}
        assert by_role[Role.ACTION].tolist() == episode_arrays(position)["action"].tolist()
        assert by_role[Role.STATE].tolist() == episode_arrays(position)["obs/state"].tolist()
        for camera in episode.cameras.values():
            assert [read_stamp(camera.picture(step)) for step in range(len(episode))] == [
                (position, step) for step in range(len(episode))
            ]
        assert (len(episode.cameras), episode.warnings) == (has_pictures, [])


def save(path, kind, arrays):
    path.parent.mkdir(parents=True, exist_ok=True)
    if kind == "h5":
        with h5py.File(path := path.with_suffix(".h5"), "w") as file:
            file.update(arrays)
    elif kind.startswith("npz"):
        (np.savez if kind == "npz" else np.savez_compressed)(path := path.with_suffix(".npz"), **arrays)
    else:
        root = zarr.open_group(path := path.with_suffix(".zarr"), mode="w", zarr_format=2 if kind == "zarr2" else 3)
        for name, values in arrays.items():
            shards = (6, *values.shape[1:]) if kind == "zarr3" else None
            root.create_array(name, data=values, chunks=(3, *values.shape[1:]), shards=shards)
        if kind == "zip":
            path = Path(shutil.make_archive(str(path), "zip", path.parent, path.name))
            shutil.rmtree(path.with_suffix(""))
    return path


KINDS = ["h5", "npz", "npz-packed", "zarr2", "zarr3", "zip"]
EPISODE = np.repeat(range(3), LENGTHS)
STEP = np.concatenate([np.arange(length) for length in LENGTHS])
MARKS = {
    "meta/episode_ends": ENDS,
    "episode_ends": ENDS - 1,
    "episode_starts": ENDS - LENGTHS,
    "traj_lengths": np.array(LENGTHS),
    "trial_id": EPISODE + 5,
    "is_first": STEP == 0,
    "dones": np.isin(np.arange(20), [5, 6, 10, 19]).astype(float),
    "step": STEP,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_container_in_every_arrangement(tmp_path, kind):
    assert_episodes(open_dataset(save(tmp_path / "flat/all", kind, flat(1) | {"episode_ends": ENDS}).parent))
    grouped = {f"runs/run{9 + at}/{name}": each for at in range(3) for name, each in episode_arrays(at, 1).items()}
    dataset = open_dataset(save(tmp_path / "groups/all", kind, grouped))
    assert_episodes(dataset)
    assert dataset.episode_ids == [9, 10, 11]
    assert dataset[1].metadata["final/obs/state"].tolist() == [1, -4, 1]
    for at in range(3):
        save(tmp_path / "files" / f"take-{8 + at}", kind, episode_arrays(at))
    assert_episodes(open_dataset(tmp_path / "files"))


@pytest.mark.parametrize("kind", ["h5", "npz", "zarr2", "zip"])
def test_arrays_are_read_from_a_server(web, tmp_path, kind):
    path = save(tmp_path / "served/all", kind, flat() | {"episode_ends": ENDS})
    if kind == "zarr2":
        with pytest.raises(DatasetError, match=r"cannot be listed.*consolidate_metadata"):
            open_dataset(f"{web.url}/{shutil.copytree(path, tmp_path / 'bare.zarr').name}")
        zarr.consolidate_metadata(path)
    assert_episodes(open_dataset(f"{web.url}/{path.relative_to(web.folder)}"))


@pytest.mark.parametrize("name", MARKS)
def test_every_way_to_mark_episodes(name):
    assert_episodes(open_dataset(flat() | {name: MARKS[name]}))


def test_environments_that_were_stepped_together_and_a_batch_of_episodes():
    order = np.argsort(STEP, kind="stable")
    assert_episodes(open_dataset({name: rows[order] for name, rows in (flat() | {"episode": EPISODE}).items()}))
    batch = open_dataset(
        {"actions": np.arange(30.0).reshape(3, 5, 2), "obs": np.zeros((3, 6, 4)), "rewards": np.ones((3, 5))}
    )
    assert (len(batch), batch[2].signals["actions"].values[:, 0].tolist()) == (3, [20, 22, 24, 26, 28])


@pytest.mark.parametrize(
    "convert", [lambda x: x.transpose(0, 3, 1, 2), lambda x: x / 255, lambda x: x * 1.0, lambda x: x / 127.5 - 1]
)
def test_channels_first_and_real_pictures_are_pictures(convert):
    frames = episode_arrays(0)["obs/image"].clip(60, 200)
    frames[:, 0, 0] = [0, 255, 0]
    camera = open_dataset({"action": np.zeros((7, 2)), "pixels": convert(frames)})[0].cameras["pixels"]
    assert np.abs(np.asarray(camera.picture(5)).astype(int) - frames[5]).max() <= 1


class Trap:
    def __reduce__(self):
        return pytest.fail, ("something was unpickled",)


def test_object_arrays_are_refused_by_name(tmp_path):
    np.savez(tmp_path / "a.npz", action=np.zeros((3, 2)), infos=np.array([Trap()] * 3))
    assert "infos holds pickled Python objects" in open_dataset(tmp_path / "a.npz")[0].warnings[0]
    np.savez(tmp_path / "b.npz", paths=np.array([Trap()] * 3))
    with pytest.raises(DatasetError, match=r"b\.npz.*paths holds pickled"):
        open_dataset(tmp_path / "b.npz")
    store = save(tmp_path / "c", "zarr2", {"action": np.zeros((3, 2)), "infos": np.zeros(3)})
    described = json.loads((store / "infos/.zarray").read_text()) | {"compressor": {"id": "pickle", "protocol": 4}}
    (store / "infos/.zarray").write_text(json.dumps(described))
    (store / "infos/0").write_bytes(pickle.dumps(Trap()))
    assert "infos holds pickled" in open_dataset(store)[0].warnings[0]


def test_unnamed_marks_are_asked_about_and_a_layout_answers(tmp_path):
    file = save(tmp_path / "a", "npz", flat() | {"session": EPISODE, "noise": np.sin(STEP)})
    with pytest.raises(UnclearEpisodesError, match=r'"session" \(3 episodes\); "files" \(one episode\)'):
        open_dataset(file)
    dataset = open_dataset(file, layout={"episodes": "session", "fps": 12.5, "roles": {"noise": "Reward"}})
    assert_episodes(dataset)
    assert (dataset[1].times[2], dataset[1].signals["noise"].role) == (0.16, Role.REWARD)
    assert len(open_dataset(file, layout={"episodes": "files"})[0]) == 20


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"rate": 3}, "no 'rate'"),
        ({"fps": 0}, "no rate"),
        ({"roles": {"a": "act"}}, "'act' is not a role"),
        ({"episodes": "x"}, "Choose from"),
    ],
)
def test_a_faulty_layout_says_why(layout, cause):
    with pytest.raises(DatasetError, match=cause):
        open_dataset(flat(), layout=layout)


def test_a_role_changes_no_digest_in_any_format(v2):
    plain, changed = open_dataset(v2)[1], open_dataset(v2, layout={"roles": {"index": "state", "action": "counter"}})[1]
    assert (changed.signals["action"].role, changed.digest) == (Role.COUNTER, plain.digest)
    with pytest.raises(DatasetError, match="cannot be used with this LeRobot dataset"):
        open_dataset(v2, layout={"episodes": "index"})


def test_faster_arrays_become_streams_where_a_counter_ties_them_to_the_steps():
    counters = np.arange(100, 120)
    fields = {
        "action": np.zeros((10, 2)),
        "fps": 10,
        "counter": counters[::2],
        "force/values": np.ones((20, 3)),
        "force/counter": counters,
    }
    episode = open_dataset(fields | {"untimed": np.ones((25, 2))})[0]
    assert (list(episode.streams), list(episode.signals)) == (["force/values"], ["action", "counter"])
    assert np.allclose(episode.streams["force/values"].times, np.arange(20) / 20)


def step_rows(image):
    rows = zip(EPISODE.tolist(), STEP.tolist(), flat()["action"].tolist(), flat()["obs/state"].tolist(), strict=True)
    return [
        {"episode": at, "action": action, "obs": {"state": state, "view": image(at, step)}}
        for at, step, action, state in rows
    ]


def episode_rows(image):
    return [
        {
            "task": f"Task {at}",
            "steps": [{key: row[key] for key in ("action", "obs")} for row in step_rows(image) if row["episode"] == at],
        }
        for at in range(3)
    ]


def embedded(episode, step):
    return {"bytes": png(stamp(episode, step)), "path": None}


@pytest.mark.parametrize("rows", [step_rows, episode_rows])
@pytest.mark.parametrize("name", ["data.parquet", "data.arrow", "parquet.bin", "arrow.dat"])
def test_binary_tables_whatever_their_suffix(tmp_path, name, rows):
    table = pa.Table.from_pylist(rows(embedded))
    if "parquet" in name:
        pq.write_table(table, tmp_path / name, row_group_size=6)
    else:
        with pa.ipc.new_file(tmp_path / name, table.schema) as writer:
            writer.write_table(table, 6)
    assert_episodes(open_dataset(tmp_path / name))
    assert_episodes(open_dataset(tmp_path))


def test_an_episode_goes_on_in_the_next_shard_of_a_hub_dataset(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "README.md").write_text("---\nconfigs:\n- config_name: default\n  data_files: data/train-*\n---\n")
    for number, start in enumerate([0, 9]):
        table = pa.Table.from_pylist(step_rows(embedded)[start : start + 9 + 2 * number])
        pq.write_table(table, tmp_path / f"data/train-0000{number}-of-00002.parquet")
    assert_episodes(open_dataset(tmp_path))


@pytest.mark.parametrize("rows", [step_rows, episode_rows])
@pytest.mark.parametrize("prefix", ["", "frames/", "C:\\Users\\me\\frames\\", "/home/me/frames/"])
def test_json_lines_that_name_their_pictures(tmp_path, rows, prefix):
    (tmp_path / "frames").mkdir()

    def named(episode, step):
        (tmp_path / f"frames/{episode}_{step}.png").write_bytes(png(stamp(episode, step)))
        return f"{prefix}{episode}_{step}.png"

    (tmp_path / "log.txt").write_text("\n".join(map(json.dumps, rows(named))))
    assert_episodes(open_dataset(tmp_path))


def test_a_table_names_no_picture_outside_its_folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "private.png").write_bytes(png(stamp(1, 1)))
    (tmp_path / "data/a.csv").write_text(f"action,image\n0.5,../private.png\n0.7,{tmp_path}/private.png\n")
    camera = open_dataset(tmp_path / "data")[0].cameras["image"]
    for step in 0, 1:
        with pytest.raises(DatasetError, match="neither in its folder nor"):
            camera[step]


def clean_csv():
    columns = {"Episode": EPISODE, "time_ms": STEP * 50, "done": np.isin(np.arange(20), ENDS - 1)}
    columns |= {f"action_{at}": flat()["action"][:, at] for at in range(2)}
    return pd.DataFrame(columns | {f"state[{at}]": flat()["obs/state"][:, at] for at in range(3)}).to_csv(index=False)


@pytest.mark.parametrize(
    "save_as",
    [
        lambda text: text.encode(),
        lambda text: text.replace(",", ";").replace(".", ",").replace("\n", "\r\n").upper().encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: (
            "Rollouts of May,,\n\n" + text.replace("\n1,", "\n,,,\n1,").replace("\n", ",,\n") + "\n\n"
        ).encode(),
        lambda text: ("sep=;\n" + text.replace(",", "; ")).encode(),
        lambda text: text.replace("\n2,0,", f"\n{text.splitlines()[0]}\n2,0,").encode(),
    ],
)
def test_csv_as_people_save_it(tmp_path, save_as):
    (tmp_path / "a.csv").write_bytes(save_as(clean_csv()))
    dataset = open_dataset(tmp_path / "a.csv")
    assert_episodes(dataset, has_pictures=False)
    assert (dataset.fps, dataset[2].times[3]) == (20, pytest.approx(0.15))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t,action\n" + "0.5,1\n" * 9 + "0.6,oops\n", "in line 11, action is 'oops'"),
        ("t;action\n0.5;1,250\n0.6;2,500\n", "in line 2, action is '1,250'"),
        ("t;action\n0,5;0,25\n0,6;1.234,5\n", "in line 3, action is '1.234,5'"),
        ("t;action\n0,5;0.25\n0,6;0,5\n", "in line 3, action is '0,5'"),
        ("t,t\n1,2\n", "two of its columns"),
        ("name,mood\nann,fine\nbo,well\n", "no numbers or pictures"),
        ("episode,action\n0,0.5\n,0.6\n1,0.7\n", "episode is empty in row 2"),
    ],
)
def test_an_unclear_csv_names_the_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(DatasetError, match=rf"a\.csv: .*{cause}"):
        open_dataset(tmp_path / "a.csv")


@pytest.mark.parametrize("above", ["# Rollouts of May\n\n", "My log\r\n```json\r\n"])
def test_text_above_json_lines_is_named_as_the_cause(tmp_path, above):
    (tmp_path / "a.jsonl").write_text(above + '{"action": 0.5, "state": 1}\n' * 3)
    with pytest.raises(DatasetError, match=r"a\.jsonl: its JSON Lines begin in line 3, below other text"):
        open_dataset(tmp_path / "a.jsonl")


def test_other_tables_in_the_folder_are_other_subsets_and_a_broken_file_hides_no_other(tmp_path):
    for name in "pick.csv", "place.csv", "wave.csv":
        (tmp_path / name).write_text("action,state\n0.5,1\n0.6,2\n")
    (tmp_path / "losses.csv").write_text("epoch,loss\n1,0.5\n2,0.3\n")
    dataset = open_dataset(tmp_path)
    assert (len(dataset), dataset.subsets) == (3, ["*.csv", "losses.csv"])
    for at in range(3):
        save(tmp_path / "takes" / f"take{at}", "npz", episode_arrays(at))
    (tmp_path / "takes/take0.npz").write_bytes(b"")
    takes = open_dataset(tmp_path / "takes")
    assert [bool(takes.salvage(at)[1]) for at in range(3)] == [True, False, False]


def test_lists_of_dicts_and_what_cannot_be_opened():
    episodes = [episode_arrays(at) for at in range(3)]
    assert_episodes(
        open_dataset([each | {"obs/image": list(map(Image.fromarray, each["obs/image"]))} for each in episodes])
    )
    for given, cause in (
        (3, "int cannot be opened"),
        ([], "is empty"),
        ([np.zeros(3)], "list of ndarray"),
        ({}, "holds no numbers"),
    ):
        with pytest.raises(DatasetError, match=cause):
            open_dataset(given)


def test_datasets_objects_go_in_and_out(tmp_path):
    stored = datasets.Dataset.from_list(
        [
            {
                "episode": row["episode"],
                "action": row["action"],
                "state": row["obs"]["state"],
                "view": row["obs"]["view"],
                "phase": at % 2,
            }
            for at, row in enumerate(step_rows(embedded))
        ][::-1]
    )
    stored = stored.cast_column("view", datasets.Image()).cast_column(
        "phase", datasets.ClassLabel(names=["reach", "hold"])
    )
    dataset = open_dataset(datasets.DatasetDict(test=stored, train=stored.select(range(19, -1, -1))))
    assert_episodes(dataset)
    assert (dataset.splits, dataset[0].signals["phase"].categories) == (["test", "train"], ["reach", "hold"])
    steps = dataset.to_datasets()
    assert isinstance(steps, datasets.IterableDataset)
    seen = [(step["episode_index"], step["frame_index"], read_stamp(step["view"]), step["action"][1]) for step in steps]
    assert seen == [(at, step, (at, step), step + 0.5) for at, step in zip(EPISODE, STEP, strict=True)]


@pytest.mark.parametrize("is_embedded", [True, False])
def test_a_video_for_each_episode(tmp_path, is_embedded):
    rows = []
    for at in range(3):
        write_video(path := tmp_path / f"{at}.mp4", list(episode_arrays(at)["obs/image"]))
        video = {"bytes": path.read_bytes(), "path": None} if is_embedded else {"bytes": None, "path": str(path)}
        rows.append(
            {
                "video": video,
                "action": episode_arrays(at)["action"].tolist(),
                "state": episode_arrays(at)["obs/state"].tolist(),
            }
        )
    assert_episodes(open_dataset(datasets.Dataset.from_list(rows).cast_column("video", datasets.Video(decode=False))))


def test_opening_a_dataset_imports_none_of_the_heavy_libraries(v2):
    code = "import sys, episode_browser as e; e.open_dataset(sys.argv[1])[0]; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, v2], capture_output=True, text=True, check=True).stdout.split()
    assert {"datasets", "zarr", "mcap", "rosbags", "apsw", "trimesh"}.isdisjoint(loaded)


def test_a_table_of_any_suffix_is_found_in_the_only_folder_below(tmp_path):
    (tmp_path / "tub").mkdir()
    (tmp_path / "tub/steps.catalog").write_text('{"angle": 0.5}\n{"angle": 0.25}\n')
    assert open_dataset(tmp_path)[0].signals["angle"].values.tolist() == [0.5, 0.25]
