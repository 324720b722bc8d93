"""Writes the Hub's Atari layouts from their descriptions, with stamped screens instead of game imagery."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .lerobot import IMAGE, png
from .stamps import stamp

PONG = ["NOOP", "FIRE", "RIGHT", "LEFT", "RIGHTFIRE", "LEFTFIRE"]
ROW, STEP_TOKENS, SHIFT = 1024, 38, 30_000


def action_at(episode, step):
    return (episode + step) % 6


def screen(episode, step):
    return stamp(episode, step, (96, 96))[..., 0]


def stack(episode, step, draw=screen):
    """Oldest first; a game starts with four equal screens."""
    return np.stack([draw(episode, max(step - age, 0)) for age in (3, 2, 1, 0)])


def game(episode, length):
    return [(episode, step) for step in range(length)]


def _nested(values, *sizes, present=None):
    """`values` in lists of the given sizes, outermost first, with a null for each token that is not present."""
    array = pa.array(values.ravel())
    for size in reversed(sizes[1:] if present is not None else sizes):
        array = pa.ListArray.from_arrays(np.arange(0, len(array) + 1, size, dtype=np.int32), array)
    if present is None:
        return array
    offsets = np.concatenate([[0], np.cumsum(present) * sizes[0]]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, array, mask=pa.array(~present))


def gia_rows(steps, draw=screen):
    """One table for each row of an episode, whose `steps` are pairs of an episode and a step."""
    corners = np.array([[[y, x], [y + 1, x + 1]] for y in range(6) for x in range(6)]) / 6
    for start in range(0, len(steps) * STEP_TOKENS, ROW):
        step, place = np.divmod(np.arange(start, start + ROW), STEP_TOKENS)
        used = step < len(steps)
        is_patch = used & (place < 36)
        stacks = {index: stack(*steps[index], draw) for index in set(step[used].tolist())}
        corner = zip(step[is_patch], *np.divmod(place[is_patch], 6), strict=True)
        patches = np.array([stacks[t][:, 16 * y : 16 * y + 16, 16 * x : 16 * x + 16] for t, y, x in corner], np.uint8)
        actions = np.array([action_at(*steps[min(index, len(steps) - 1)]) for index in step])
        columns = {
            "patches": _nested(patches, 4, 16, 16, present=is_patch),
            "patch_positions": _nested(corners[place[is_patch]], 2, 2, present=is_patch),
            "input_ids": pa.array(SHIFT + np.where(place == 36, 1024, actions), pa.int32(), mask=is_patch | ~used),
            "input_types": pa.array(is_patch.astype(np.int64), mask=~used),
            "local_positions": pa.array(place, mask=~is_patch),
            "loss_mask": pa.array(place == 36, mask=~used | (place == 37)),
            "attention_mask": pa.array(used),
        }
        yield pa.table({name: pa.ListArray.from_arrays([0, ROW], column) for name, column in columns.items()})


def gia_table(*episodes):
    return pa.concat_tables(row for steps in episodes for row in gia_rows(steps))


def shard_path(folder, index, count=2, split="train"):
    return folder / f"{split}-{index:05d}-of-{count:05d}.parquet"


def write_shards(folder, table, count=2, split="train", group=2):
    folder.mkdir(parents=True, exist_ok=True)
    for index, rows in enumerate(np.array_split(np.arange(len(table)), count)):
        pq.write_table(table.take(rows), shard_path(folder, index, count, split), row_group_size=group)
    return folder


def save_to_disk(folder, table):
    folder.mkdir(parents=True)
    with pa.ipc.new_stream(str(folder / "data-00000-of-00001.arrow"), table.schema) as writer:
        writer.write_table(table, max_chunksize=4)
    (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}))
    (folder / "dataset_info.json").write_text("{}")
    return folder


def vlm_rows(episode, length, fill=True):
    def state(step):
        return f"\x80state {episode} {max(step, 0)}".encode()

    for step in range(length):
        window = range(step - 2 if fill else max(step - 2, 0), step + 1)
        yield {
            "system": "Play **well**.",
            "game_name": "PongNoFrameskip-v4",
            "images": [{"bytes": png(stamp(episode, max(past, 0)))} for past in window],
            "problem": f"<image> What follows step {step} of game {episode}?",
            "answers": f"<answer>{PONG[action_at(episode, step)]}</answer>",
            "action": PONG[action_at(episode, step)],
            "last_action": [PONG[action_at(episode, past)] if past >= 0 else "NOOP" for past in window[:-1]],
            "reward": [float(max(past, 0)) for past in window],
            "prev_state": [state(past) for past in window[:-1]],
            "current_state": state(step),
            "examples": [{"answers": "<answer>shown</answer>", "images": [{"bytes": png(stamp(99, 7)), "path": None}]}],
        }


def vlm_table(rows):
    table = pa.Table.from_pylist(rows)
    return table.set_column(2, "images", pa.array([row["images"] for row in rows], pa.list_(IMAGE)))


def jat_table(lengths, first=0):
    def row(episode, length):
        images = [
            {"bytes": png(stack(episode, step).transpose(1, 2, 0).copy()), "path": None} for step in range(length)
        ]
        actions = [action_at(episode, step) for step in range(length)]
        return {"image_observations": images, "discrete_actions": actions, "rewards": [float(episode)] * length}

    return pa.Table.from_pylist([row(episode, length) for episode, length in enumerate(lengths, first)])
