"""Each side's imports are done before the clock starts."""

import io

import numpy as np
from mcap.reader import make_reader
from PIL import Image, JpegImagePlugin  # noqa: F401
from rosbags.typesys import Stores, get_typestore

from episode_browser import open_dataset
from loaders.formats import logs as ros  # noqa: F401

from .trial import run

FRONT = "/front/image/compressed"


def first_frame(file: str) -> list[float]:
    return [open_dataset(file)[0].cameras[FRONT][0].mean()]


def all_signals(file: str) -> list[float]:
    return [len(signal.values) for signal in open_dataset(file)[0].signals.values()]


def by_library(file: str) -> list[float]:
    with open(file, "rb") as stream:
        schema, _, message = next(make_reader(stream).iter_messages([FRONT]))
    assert schema is not None
    picture = get_typestore(Stores.ROS2_JAZZY).deserialize_cdr(message.data, schema.name)
    return [np.asarray(Image.open(io.BytesIO(vars(picture)["data"]))).mean()]


if __name__ == "__main__":
    run(first_frame, all_signals, by_library)
