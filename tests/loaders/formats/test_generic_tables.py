"""Tables in nobody's published layout, in files or in memory."""

import json
import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from episode_browser import DatasetError, open_dataset

from ...support.lerobot import png
from ...support.plain import ENDS, EPISODE, STEP, assert_episodes, episode_arrays, flat, save
from ...support.stamps import read_stamp, stamp, write_video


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
        ("t,action\n0.5,(1.5)\n0.6,(2.5)\n", r"in line 2, action is '\(1\.5\)'"),
        ('t,action,task\n0.5,1,"lift\n0.6,2,lift\n', "in line 2, a quotation mark is never closed"),
        ("t,action\n" + "0.5,1\n" * 99 + "0.6,2,3\n", "in line 101, there are more cells than columns"),
        ("\n", "the file is empty"),
        ("t,t\n1,2\n", "two of its columns"),
        ("name,mood\nann,fine\nbo,well\n", "no numbers or pictures"),
        ("episode,action\n0,0.5\n,0.6\n1,0.7\n", "episode is empty in row 2"),
    ],
)
def test_an_unclear_csv_names_the_cause(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(DatasetError, match=rf"a\.csv: .*{cause}"):
        open_dataset(tmp_path / "a.csv")


@pytest.mark.parametrize(("task", "encoding"), [("café", "cp1252"), ("упал", "cp1251"), ("失敗", "shift_jis")])
def test_a_code_page_is_not_guessed(tmp_path, task, encoding):
    (tmp_path / "a.csv").write_text(f"action,task\n0.5,{task}\n0.6,{task}\n", encoding)
    with pytest.raises(DatasetError, match="line 2 is not UTF-8 text"):
        open_dataset(tmp_path / "a.csv")


def test_text_among_the_numbers_of_json_lines_is_named(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"action": 0.5, "state": 0.1}\n{"action": 0.6, "state": "n/a"}\n')
    assert "state has 'n/a' among its numbers" in open_dataset(tmp_path / "a.jsonl")[0].warnings[0]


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
    assert [bool(takes.try_read(at)[1]) for at in range(3)] == [True, False, False]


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
