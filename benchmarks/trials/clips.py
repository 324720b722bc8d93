"""Each side's imports are done before the clock starts."""

import io
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from episode_browser.export.clips.movies import H264
from episode_browser.export.scene.options import Limits, Options
from episode_browser.export.share import SharedFile
from episode_browser.jobs import Job
from episode_browser.server.state import Workspace
from episode_browser.server.state.scenes import open_scene
from episode_browser.settings import Settings

from .trial import run


def full(folder: str, steps: int, *, is_bare: bool = False) -> list[float]:
    scene = open_scene(Workspace(Settings()), f"http://localhost/episode?source={folder}&range=0-{steps - 1}")
    SharedFile(scene, Options("mp4", is_bare), Limits()).write(io.BytesIO(), job := Job("clip"))
    return [job.done]


def bare(folder: str, steps: int) -> list[float]:
    return full(folder, steps, is_bare=True)


def alone(folder: str, steps: int) -> list[float]:
    """The cameras side by side, with the same encoder and settings."""
    with ExitStack() as stack:
        videos = [stack.enter_context(av.open(path)) for path in sorted(Path(folder).rglob("*.mp4"))]
        out = stack.enter_context(av.open(io.BytesIO(), "w", "mp4"))
        stream, (to_rgb, to_yuv) = out.add_stream("libx264", 30, H264), (VideoReformatter(), VideoReformatter())
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.codec_context.thread_type = 640 * len(videos), 480, "FRAME"
        for number, frames in enumerate(islice(zip(*(each.decode(video=0) for each in videos), strict=True), steps)):
            pixels = np.hstack([to_rgb.reformat(frame, format="rgb24").to_ndarray() for frame in frames])
            frame = to_yuv.reformat(av.VideoFrame.from_numpy_buffer(pixels, "rgb24"), format="yuv420p")
            frame.pts = number
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return [number + 1]


if __name__ == "__main__":
    run(full, bare, alone)
