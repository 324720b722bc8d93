"""How far each dimension moves from one step to the next."""

from dataclasses import dataclass

import numpy as np

from ...loaders.readers import Array
from ..meaning import Stack

QUATERNION = 4


@dataclass(frozen=True, eq=False)
class StepSizes:
    """One signal in a stack of episodes."""

    sizes: Array  # A size is zero beside a missing value.
    largest: Array  # It has one for each episode and dimension.
    smallest: Array  # It has one for each episode: the sensors of a parked robot flicker by this much.


def step_sizes(stack: Stack, field: str) -> StepSizes:
    values = stack.values(field)
    before, after = values[..., :-1], values[..., 1:]
    sizes = np.subtract(after, before, dtype=np.promote_types(values.dtype, np.float32))
    if values.shape[1] == QUATERNION:  # q and -q are one rotation.
        is_rotation = np.isclose(np.linalg.norm(values, axis=1), 1, atol=0.01).all(axis=1)
        flips = is_rotation[:, None, None] & ((after * before).sum(axis=1, keepdims=True) < 0)
        np.copyto(sizes, after + before, where=flips)
    largest = np.abs(sizes, out=sizes).max(axis=2)
    if not np.isfinite(largest).all():
        largest = np.nan_to_num(sizes, copy=False, posinf=0).max(axis=2)
    return StepSizes(sizes, largest, np.array([each[each > 0].min(initial=np.inf) for each in sizes]))
