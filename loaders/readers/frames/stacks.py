"""Atari observations, which are the last four grey screens stacked."""

from collections.abc import Callable, Sequence

import numpy as np

from ..steps import Array, LazySteps
from .camera import Camera, CameraInfo
from .stills import ArrayCamera

PLANES = 4


def stack_camera(stacks: Sequence[Array], info: CameraInfo | None = None) -> Camera:
    """Returns a camera of the newest plane of stacks shaped (4, H, W), oldest first. The others are its variants."""

    def camera(view: Callable[[Array], Array], known: CameraInfo | None) -> Camera:
        return ArrayCamera(LazySteps(len(stacks), lambda step: np.array(view(stacks[step]))), known)

    def plane(index: int) -> Camera:
        return camera(lambda stack: stack[index], info)

    newest = plane(PLANES - 1)
    newest.variants["all 4 planes"] = camera(_in_reading_order, None)
    newest.variants["plane 0 (oldest)"] = plane(0)
    newest.variants |= {f"plane {index}": plane(index) for index in range(1, PLANES - 1)}
    return newest


def _in_reading_order(stack: Array) -> Array:
    framed = np.pad(stack, ((0, 0), (0, 2), (0, 2)), constant_values=255)
    return np.block([[framed[0], framed[1]], [framed[2], framed[3]]])[:-2, :-2]
