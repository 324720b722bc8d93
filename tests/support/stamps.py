"""Frames that spell out their episode and step in black and white bars, so that tests can read them back."""

import os
from contextlib import contextmanager

import av
import numpy as np

BITS = 16
SIZE = (96, 64)

# The same reading in the browser. A canvas with no frame on it gives null.
READ_CANVAS = """canvas => {
  const { data, width, height } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const at = (bit, y) => 4 * (Math.floor(y * height) * width + Math.floor((bit + 0.5) * width / 16));
  const number = (y) => [...Array(16).keys()].reduce((n, bit) => n + (data[at(bit, y) + 1] > 127) * 2 ** bit, 0);
  return data[3] ? [number(0.25), number(0.75)] : null;
}"""


def stamp(episode, step, size=SIZE):
    width, height = size
    bits = (np.array([[episode], [step]]) >> np.arange(BITS)) & 1
    grey = (255 * bits).astype(np.uint8).repeat(height // 2, axis=0).repeat(width // BITS, axis=1)
    return np.stack([grey] * 3, axis=-1)


def read_stamp(pixels):
    pixels = np.asarray(pixels)
    height, width = pixels.shape[:2]
    bars = pixels[[height // 4, 3 * height // 4]][:, width // BITS // 2 :: width // BITS]
    bright = bars.reshape(2, BITS, -1)[..., :3].mean(axis=-1) > 127
    return tuple((bright << np.arange(BITS)).sum(axis=1).tolist())


@contextmanager
def keeping_priority():
    """SVT-AV1 gives root's thread real-time priority for good. A browser that inherits it can hang the machine."""
    if not hasattr(os, "sched_getscheduler"):
        yield
        return
    policy, priority = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        yield
    finally:
        os.sched_setscheduler(0, policy, priority)


def write_video(path, frames, rate=30, codec="libx264", options=None, pix_fmt="yuv420p", pts=None, faststart=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    flags = {"movflags": "faststart"} if faststart and path.suffix == ".mp4" else {}
    with keeping_priority(), av.open(path, "w", options=flags) as container:
        stream = container.add_stream(codec, rate, {"g": "12"} | (options or {}))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pix_fmt
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.ndim == 3 else pix_fmt)
            frame.pts = number if pts is None else pts[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_grainy_video(path, episode, steps):
    """About 13 kB a frame, like real footage."""
    grain = np.random.default_rng(0).integers(0, 64, (steps, 128, 128, 3), np.uint8)
    frames = [stamp(episode, step, (128, 128)) ^ grain[step] for step in range(steps)]
    write_video(path, frames, options={"crf": "4", "preset": "veryfast"})


def damage(path, frame):
    """Overwrites one packet of a video with zeros."""
    with av.open(path) as video:
        start, size = [(packet.pos, packet.size) for packet in video.demux() if packet.size][frame]
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(size))
