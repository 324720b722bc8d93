"""A v3 dataset that lerobot 0.7.1 reads, and edits to it. Each verdict is what lerobot itself did with the result."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from . import lerobot as make
from .stamps import SIZE, stamp

LENGTHS = (6, 6, 6, 6, 6, 6)
PER_FILE = {"data": 2, make.FRONT: 3}
INFO, STATISTICS, TASKS = "meta/info.json", "meta/stats.json", "meta/tasks.parquet"
STATE = "observation.state"


def write_trainable(root):
    make.write_v3(root, LENGTHS, [make.FRONT], per_file=PER_FILE)
    add(root, "index", lambda rows: 6 * rows["episode_index"].to_numpy() + rows["frame_index"].to_numpy())
    make.put_column(make.v3_listing(root), "dataset_from_index", range(0, 36, 6))
    make.put_column(make.v3_listing(root), "dataset_to_index", range(6, 42, 6))
    for name in "frame_index", "episode_index", "index", "task_index":
        make.edit_feature(root, name, dtype="int64", shape=[1])
    make.edit_feature(root, "timestamp", dtype="float32", shape=[1])
    make.edit_feature(root, "next.done", dtype="bool", shape=[1])
    make.edit_feature(root, make.FRONT, names=["height", "width", "channels"])
    make.edit_info(root, total_frames=36, total_tasks=2)
    pd.DataFrame({"task_index": [0, 1]}, index=make.TASKS).to_parquet(root / TASKS)
    statistics = {"mean": [1.0] * 3, "std": [2.0] * 3}
    (root / STATISTICS).write_text(json.dumps({"action": statistics, STATE: statistics}))
    return root


def add(root, name, values_of, kind=None, **declared):
    for file in range(3):
        make.put_column(make.v3_rows(root, file), name, values_of(pq.read_table(make.v3_rows(root, file))), kind)
    if declared:
        make.edit_feature(root, name, **declared)


def column(name, cells, kind=None, **declared):
    """`cells` are those of each file's twelve rows."""
    return lambda root: add(root, name, lambda _: cells, kind, **declared)


def info(**changes):
    return lambda root: make.edit_info(root, **changes)


def feature(name, **changes):
    return lambda root: make.edit_feature(root, name, **changes)


def without(*keys, file=INFO):
    def remove(root):
        inner = stored = json.loads((root / file).read_text())
        for key in keys[:-1]:
            inner = inner[key]
        del inner[keys[-1]]
        (root / file).write_text(json.dumps(stored))

    return remove


def text(path, change):
    return lambda root: (root / path).write_text(change((root / path).read_text()), encoding="utf-8")


def listed(name, values):
    return lambda root: make.put_column(make.v3_listing(root), name, values)


def rows(file, change):
    return lambda root: make.edit_table(make.v3_rows(root, file), change)


def tasks(table):
    return lambda root: table.to_parquet(root / TASKS)


def split_the_listing(root, **more):
    table = pq.read_table(make.v3_listing(root))
    pq.write_table(table[:3], make.v3_listing(root))
    pq.write_table(pa.Table.from_pylist([row | more for row in table[3:].to_pylist()]), make.v3_listing(root, 1))


def exchange_two_files(root):
    first, second = make.v3_rows(root, 0), make.v3_rows(root, 1)
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0])
    first.write_bytes(contents[1])
    make.put_column(make.v3_listing(root), "data/file_index", [1, 1, 0, 0, 2, 2])


def with_a_stray_row(table):
    return pa.concat_tables([table, pa.Table.from_pylist([table.to_pylist()[0] | {"episode_index": 9}], table.schema)])


def move_the_rows(root):
    (root / "data").rename(root / "rows")
    make.edit_info(root, data_path="rows/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet")


def images(cell):
    shape, names = [SIZE[1], SIZE[0], 3], ["height", "width", "channels"]

    def edit(root):
        (root / "a.png").write_bytes(make.png(stamp(0, 0)))
        add(root, make.WRIST, lambda _: [cell] * 12, make.IMAGE, dtype="image", shape=shape, names=names)

    return edit


PAIRS = [[1.0, 2.0]] * 12
LOADS = {
    "unchanged": lambda root: None,
    "doubles declared as floats": column("a", [0.1] * 12, dtype="float32", shape=[1]),
    "whole floats declared as integers": column("a", [2.0] * 12, dtype="int64", shape=[1]),
    "NaN": column("a", [[1.0, np.nan]] * 12, dtype="float64", shape=[2]),
    "a matrix": column("a", [[[1.0, 2.0]] * 3] * 12, dtype="float32", shape=[3, 2]),
    "text": column("a", ["", "b"] * 6, dtype="string", shape=[1]),
    "images": images({"bytes": make.png(stamp(0, 0)), "path": None}),
    "a rate with a point": info(fps=30.0),
    "a later minor version": info(codebase_version="v3.1"),
    "an unknown key": info(total_videos=2),
    "no data_path": without("data_path"),
    "no statistics of a feature": without(STATE, file=STATISTICS),
    "a named index of tasks": tasks(pd.DataFrame({"task_index": [0, 1], "task": make.TASKS}).set_index("task")),
    "two lists of episodes": split_the_listing,
    "pointers a file behind": listed("data/file_index", [0, 0, 0, 0, 1, 1]),
}
# With a part of the reason that we give.
STOPS = {
    "an undeclared column": (column("a", [1.0] * 12), "does not declare: a"),
    "an undeclared counter": (without("features", "index"), "does not declare: index"),
    "a column named as a video": (column(make.FRONT, ["a.mp4"] * 12), f"does not declare: {make.FRONT}"),
    "a missing column": (feature("a", dtype="float32", shape=[1]), "has no column a"),
    "a column missing from one file": (rows(1, lambda table: table.drop_columns(STATE)), f"2 has no column {STATE}"),
    "a missing language column": (feature("language_events", dtype="language", shape=[1]), "column language_events"),
    "a wrong width": (column("a", PAIRS, dtype="float64", shape=[3]), "a in another shape than the declared [3]"),
    "a list of one": (column("a", [[1.0]] * 12, dtype="float64", shape=[1]), "a in lists"),
    "a number for a vector": (column("a", [1.0] * 12, dtype="float64", shape=[2]), "a in another shape"),
    "a flat matrix": (column("a", [[1.0] * 6] * 12, dtype="float64", shape=[3, 2]), "a in another shape"),
    "ragged rows": (column("a", [*PAIRS[1:], [1.0]], dtype="float64", shape=[2]), "a in another shape"),
    "an empty cell": (column("a", [1.0] * 11 + [None], dtype="float64", shape=[1]), "empty cells in a"),
    "an empty value": (column("a", [*PAIRS[1:], [1.0, None]], dtype="float64", shape=[2]), "empty cells in a"),
    "an empty text": (column("a", ["b"] * 11 + [None], dtype="string", shape=[1]), "empty cells in a"),
    "fractions declared as integers": (column("a", [0.5] * 12, dtype="int64", shape=[1]), "do not fit int64"),
    "integers out of range": (column("a", [300] * 12, dtype="uint8", shape=[1]), "do not fit uint8"),
    "text declared as numbers": (column("a", ["b"] * 12, dtype="float32", shape=[1]), "do not fit float32"),
    "lists of text": (column("a", [["b", "c"]] * 12, dtype="string", shape=[2]), "the shape [1]: a"),
    "an unknown type": (feature("next.done", dtype="boolean"), "the dtype 'boolean'"),
    "a type in capitals": (feature("action", dtype="Float32"), "the dtype 'Float32'"),
    "no shape": (without("features", "next.done", "shape"), "one to five sizes: next.done"),
    "an empty shape": (feature("next.done", shape=[]), "one to five sizes: next.done"),
    "a camera without names": (feature(make.FRONT, names=None), "three sizes and three names"),
    "a camera with two sizes": (feature(make.FRONT, shape=[SIZE[1], SIZE[0]]), "three sizes and three names"),
    "images as paths": (images({"bytes": None, "path": "a.png"}), "only the paths"),
    "too many frames": (info(total_frames=37), "total_frames is 37, but the episodes have 36"),
    "too few frames": (info(total_frames=30), "total_frames is 30, but the episodes have 36"),
    "no count of frames": (without("total_frames"), "above 0 for total_frames"),
    "no count of tasks": (info(total_tasks=0), "above 0 for total_tasks"),
    "no count of episodes": (without("total_episodes"), "above 0 for total_episodes"),
    "a rate as text": (info(fps="30"), "above 0 for fps"),
    "no size of chunks": (info(chunks_size=None), "above 0 for chunks_size"),
    "no version": (without("codebase_version"), "codebase_version"),
    "a version as a number": (info(codebase_version=3.0), "codebase_version"),
    "another storage": (info(storage_format="parquet"), "storage_format"),
    "no video_path": (info(video_path=None), "video_path"),
    "a path for Windows": (text(INFO, lambda stored: stored.replace("videos/", "videos\\\\")), "video_path"),
    "a byte order mark": (text(INFO, lambda stored: "\ufeff" + stored), "meta/info.json must be saved as UTF-8"),
    "broken statistics": (text(STATISTICS, lambda stored: stored[:-1]), "meta/stats.json cannot be read"),
    "narrow statistics": (text(STATISTICS, lambda stored: stored.replace("1.0, ", "", 1)), "mean of action"),
    "tasks as a column": (tasks(pd.DataFrame({"task_index": [0, 1], "task": make.TASKS})), "pandas index"),
    "tasks without pandas": (
        lambda root: make.edit_table(root / TASKS, lambda table: table.replace_schema_metadata()),
        "pandas index",
    ),
    "tasks out of order": (tasks(pd.DataFrame({"task_index": [1, 0]}, index=make.TASKS[::-1])), "order of task_index"),
    "broken tasks": (lambda root: make.cut(root / TASKS, 100), "meta/tasks.parquet cannot be read"),
    "an unknown task": (column("task_index", [2] * 12), "a task_index that"),
    "episodes out of order": (
        lambda root: make.edit_table(make.v3_listing(root), lambda table: table.take([0, 1, 2, 4, 3, 5])),
        "in order from 0",
    ),
    "lists with other columns": (lambda root: split_the_listing(root, note="a"), "file-001.parquet has columns"),
    "numbers of files as floats": (listed(f"videos/{make.FRONT}/file_index", [0.0] * 3 + [1.0] * 3), "whole numbers"),
    "stale offsets": (listed("dataset_from_index", [0, 6, 12, 20, 24, 30]), "dataset_from_index of episode 3"),
    "an index for each episode": (column("index", [*range(6)] * 2), "1 has an index that does not count from 6"),
    "episodes exchanged in a file": (rows(1, lambda table: table.take([*range(6, 12), *range(6)])), "2 lies elsewhere"),
    "a row of a deleted episode": (rows(0, with_a_stray_row), "0 lies elsewhere"),
    "rows in reverse": (rows(1, lambda table: table.take([*range(5, -1, -1), *range(6, 12)])), "2 has an index that"),
    "files out of order": (exchange_two_files, "not in the order of the episodes"),
    "a copy of a file": (
        lambda root: shutil.copy(make.v3_rows(root, 0), root / "data/chunk-000/file-000 copy.parquet"),
        "48 rows",
    ),
    "a file left by macOS": (
        lambda root: (root / "data/chunk-000/._file-000.parquet").write_bytes(bytes(200)),
        "._file-000.parquet cannot be read",
    ),
    "rows in another folder": (move_the_rows, "data/*/*.parquet"),
}
