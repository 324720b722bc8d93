"""Writes the RLDS and GIA datasets."""

import io
import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from loaders.readers.steps import Array
from tests.support import atari, rlds

RLDS_STEPS, ROWS_PER_SHARD = 65, 755
IO_AI_TECH_CAMERAS = {
    "image": (360, 640, 3),
    "image_left_side": (360, 640, 3),
    "image_right_side": (360, 640, 3),
    "image_fisheye": (640, 800, 3),
    "depth": (720, 1280, 1),
}
TFDS_CLASSES = {
    "featuresDict": "features_dict.FeaturesDict",
    "sequence": "dataset_feature.Dataset",
    "tensor": "tensor_feature.Tensor",
    "image": "image_feature.Image",
}


def write_rlds(folder: Path) -> None:
    """Four episodes of 25 MB in one shard. The noise brings the JPEGs to the size of photographs."""

    def photograph(shape: tuple[int, ...]) -> bytes:
        file, noise = io.BytesIO(), np.random.default_rng(0).integers(116, 141, shape, np.uint8)
        Image.fromarray(noise.squeeze()).save(file, "JPEG", quality=85)
        return file.getvalue()

    images = {
        f"steps/observation/{name}": [photograph(shape)] * RLDS_STEPS for name, shape in IO_AI_TECH_CAMERAS.items()
    }
    episodes = [images | {"steps/action": np.full((RLDS_STEPS, 7), float(number))} for number in range(4)]
    cameras = rlds.group({name: rlds.image(*shape) for name, shape in IO_AI_TECH_CAMERAS.items()})
    schema: dict[str, Any] = {"observation": cameras, "action": rlds.tensor("float32", 7)}
    rlds.write_dataset(folder, schema, [episodes], version="1.0.0", fileFormat="tfrecord")
    features = folder / "features.json"
    features.write_text(json.dumps(json.loads(features.read_text(), object_hook=_with_class)))


def _with_class(part: dict[str, Any]) -> dict[str, Any]:
    """TFDS itself needs each feature to name its class."""
    kind = next((kind for kind in TFDS_CLASSES if list(part) == [kind]), None)
    return part | {"pythonClassName": f"tensorflow_datasets.core.features.{TFDS_CLASSES[kind]}"} if kind else part


def busy_screen(episode: int, step: int) -> Array:
    """A stamp with blocks of noise at its edges, so that it compresses worse than a game's screen."""
    screen = atari.screen(episode, step).copy()
    blocks = np.random.default_rng(step).integers(0, 256, (2, 8, 48), np.uint8).repeat(2, 1).repeat(2, 2)
    screen[:16], screen[-16:] = blocks
    return screen


def gia_rows_of(steps: int) -> int:
    return -(-steps * atari.STEP_TOKENS // atari.ROW)


def write_gia(folder: Path, lengths: Sequence[int], group: int = ROWS_PER_SHARD) -> None:
    rows = (
        row for number, steps in enumerate(lengths) for row in atari.gia_rows(atari.game(number, steps), busy_screen)
    )
    shards = -(-sum(map(gia_rows_of, lengths)) // ROWS_PER_SHARD)
    folder.mkdir(parents=True)
    for shard in range(shards):
        table = pa.concat_tables(islice(rows, ROWS_PER_SHARD))
        pq.write_table(table, atari.shard_path(folder, shard, shards), row_group_size=group)
