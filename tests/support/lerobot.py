"""Writes small LeRobot datasets from the format's description, sharing no code with the loader."""

import io
import json
from itertools import groupby

import av
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from .stamps import SIZE, stamp, write_grainy_video, write_video

JOINTS = ["shoulder", "elbow", "gripper"]
TASKS = ["Pick up the cube", "Schließe die Tür"]
FRONT, WRIST = "observation.images.front", "observation.images.wrist"
LENGTHS = (20, 14, 31, 9, 25)
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5000\n"
EPISODES_PER_FILE = {"data": 2, FRONT: 3, WRIST: 1}  # each starts new files on its own schedule
IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


def action_of(episode, length):
    """Hundreds are the episode and units the step, so a stray row is plain to see."""
    return (100 * episode + np.arange(length)[:, None] + np.array([0, 0.25, 0.5])).astype(np.float32)


def rows_of(episode, length, fps=30):
    steps = np.arange(length)
    return pa.table(
        {
            "action": pa.array(action_of(episode, length).tolist(), pa.list_(pa.float32(), 3)),
            "observation.state": pa.array((action_of(episode, length) - 1).tolist(), pa.list_(pa.float32())),
            "next.reward": np.full(length, 0.5, np.float32),
            "next.done": steps == length - 1,
            "timestamp": (steps / fps).astype(np.float32),
            "frame_index": steps,
            "episode_index": np.full(length, episode),
            "task_index": np.full(length, episode % 2),
        }
    )


def png(pixels, kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def _start(root, version, lengths, cameras, fps, paths, size):
    vector = {"dtype": "float32", "shape": [3], "names": JOINTS}
    features = {"action": vector, "observation.state": vector, "next.reward": {"dtype": "float32", "shape": [1]}}
    features |= {camera: {"dtype": "video", "shape": [size[1], size[0], 3]} for camera in cameras}
    info = {"codebase_version": version, "fps": fps, "total_episodes": len(lengths), "chunks_size": 3}
    info |= {"splits": {"train": f"0:{len(lengths)}"}, "data_path": paths[0], "video_path": paths[1]}
    (root / "meta").mkdir(parents=True)
    (root / "meta/info.json").write_text(json.dumps(info | {"features": features}, indent=2))


def write_table(path, tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, tables[0].schema) as writer:
        for table in tables:
            writer.write_table(table)


def write_lines(path, entries):
    path.write_text("".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries), encoding="utf-8")


def v2_rows(root, episode):
    return root / f"data/chunk-{episode // 3:03d}/episode_{episode:06d}.parquet"


def v2_video(root, episode, camera=FRONT):
    return root / f"videos/chunk-{episode // 3:03d}/{camera}/episode_{episode:06d}.mp4"


def write_v2(root, lengths=LENGTHS, cameras=(FRONT, WRIST), fps=30, size=SIZE):
    paths = (
        "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    )
    _start(root, "v2.1", lengths, cameras, fps, paths, size)
    entries = [{"episode_index": i, "tasks": [TASKS[i % 2]], "length": length} for i, length in enumerate(lengths)]
    write_lines(root / "meta/episodes.jsonl", entries)
    write_lines(root / "meta/tasks.jsonl", [{"task_index": i, "task": task} for i, task in enumerate(TASKS)])
    for episode, length in enumerate(lengths):
        write_table(v2_rows(root, episode), [rows_of(episode, length, fps)])
        for camera in cameras:
            write_video(v2_video(root, episode, camera), [stamp(episode, step, size) for step in range(length)], fps)
    return root


def v3_rows(root, file):
    return root / f"data/chunk-000/file-{file:03d}.parquet"


def v3_video(root, file, camera=FRONT):
    return root / f"videos/{camera}/chunk-000/file-{file:03d}.mp4"


def v3_listing(root, file=0):
    return root / f"meta/episodes/chunk-000/file-{file:03d}.parquet"


def write_v3(root, lengths=LENGTHS, cameras=(FRONT, WRIST), fps=30, per_file=EPISODES_PER_FILE):
    paths = (
        "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    )
    _start(root, "v3.0", lengths, cameras, fps, paths, SIZE)
    pq.write_table(pa.table({"task_index": [0, 1], "__index_level_0__": TASKS}), root / "meta/tasks.parquet")
    entries = [
        {"episode_index": i, "tasks": [TASKS[i % 2]], "length": length, "stats/action/max": [7.0, 8.0, 9.0 + i]}
        for i, length in enumerate(lengths)
    ]
    for key in ("data", *cameras):
        for file, group in groupby(range(len(lengths)), lambda episode, key=key: episode // per_file[key]):
            episodes, frames = list(group), []
            for episode in episodes:
                place = {"chunk_index": 0, "file_index": file}
                if key != "data":
                    place["from_timestamp"] = len(frames) / fps
                    frames += [stamp(episode, step) for step in range(lengths[episode])]
                    place["to_timestamp"] = len(frames) / fps
                prefix = key if key == "data" else f"videos/{key}"
                entries[episode] |= {f"{prefix}/{name}": value for name, value in place.items()}
            if key == "data":
                write_table(v3_rows(root, file), [rows_of(episode, lengths[episode], fps) for episode in episodes])
            else:
                write_video(v3_video(root, file, key), frames, fps)
    write_table(v3_listing(root), [pa.Table.from_pylist(entries)])
    return root


def write_shared_video(root, episodes, steps, faststart=True):
    """A v3 dataset whose one video repeats a grainy clip stamped as episode 7. Returns the bytes of clip and index."""
    write_v3(root, [steps] * episodes, cameras=(), per_file={"data": episodes})
    edit_feature(root, FRONT, dtype="video")
    times = np.arange(episodes + 1) * steps / 30
    places = {"chunk_index": [0] * episodes, "file_index": [0] * episodes}
    for name, values in (places | {"from_timestamp": times[:-1], "to_timestamp": times[1:]}).items():
        put_column(v3_listing(root), f"videos/{FRONT}/{name}", values)
    write_grainy_video(clip := v3_video(root, 1), 7, steps)
    with av.open(v3_video(root, 0), "w", options={"movflags": "faststart"} if faststart else {}) as output:
        for turn in range(episodes):
            with av.open(clip) as source:
                stream = output.streams[0] if turn else output.add_stream_from_template(source.streams[0])
                shift, own = round(times[turn] / source.streams[0].time_base), 0
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    own += packet.size
                    output.mux(packet)
    clip.unlink()
    return own, v3_video(root, 0).stat().st_size - episodes * own


def edit_info(root, **changes):
    path = root / "meta/info.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_feature(root, name, **changes):
    features = json.loads((root / "meta/info.json").read_text())["features"]
    edit_info(root, features=features | {name: features.get(name, {}) | changes})


def edit_table(path, change):
    pq.write_table(change(pq.read_table(path)), path)


def put_column(path, name, values, kind=None):
    edit_table(
        path,
        lambda table: table.select([n for n in table.column_names if n != name]).append_column(
            name, pa.array(values, kind)
        ),
    )


def edit_entry(root, episode, changes):
    entries = pq.read_table(v3_listing(root)).to_pylist()
    entries[episode] |= changes
    pq.write_table(pa.Table.from_pylist(entries), v3_listing(root))


def cut(path, keep):
    path.write_bytes(path.read_bytes()[:keep])
