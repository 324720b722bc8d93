"""What holds for the dataset as a whole."""

from collections.abc import Iterator

import numpy as np

from ..loaders import MOTION_ROLES, Array, DeclaredStatistics, some
from . import thresholds as limit
from .catalogue import Finding
from .declared import disagreement
from .moments import Distribution, quantiles

FEWEST_FOR_QUANTILES = 200
DECLARED_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}


def is_normalised(distribution: Distribution) -> bool:
    is_motion = distribution.role in MOTION_ROLES
    return is_motion and distribution.is_continuous and distribution.steps >= FEWEST_FOR_QUANTILES


def narrow_dimensions(name: str, distribution: Distribution, columns: list[Array]) -> Iterator[Finding]:
    low, high, labels = distribution.moments.low, distribution.moments.high, distribution.labels
    q01, q99 = quantiles(columns, [0.01, 0.99])
    if constant := np.flatnonzero(low == high).tolist():
        which = name if len(constant) == len(labels) else f"{name}[{some([labels[at] for at in constant], 6)}]"
        message = (
            f"{which} never changes, so normalising it divides by zero unless the training code guards against that."
        )
        yield Finding("narrow", "note", None, None, name, message)
    beyond = np.array([q01 - low, high - q99])
    is_switch = [np.count_nonzero(np.diff(column)) < limit.SWITCH_VALUES for column in columns]
    reach = np.where(is_switch, 0, np.nan_to_num(beyond.max(axis=0) / (q99 - q01), posinf=np.inf))
    if (narrow := reach > limit.NARROW_REACH).any():
        column = int(reach.argmax())
        side = int(beyond[:, column].argmax())
        times = f"{reach[column]:,.0f} times that span away" if np.isfinite(reach[column]) else "and that span is zero"
        message = (
            f"98% of {name}[{labels[column]}] lies between {q01[column]:.6g} and {q99[column]:.6g}, but it reaches "
            f"{(low, high)[side][column]:.4g}, {times}."
        ) + f" So do {narrow.sum() - 1} more of its dimensions." * int(narrow.sum() > 1)
        episode, step = distribution.extremes[side, :, column].tolist()
        yield Finding("narrow", "warning", None, None, name, message, (episode, step))


def false_statistics(
    name: str, distribution: Distribution, columns: list[Array], declared: DeclaredStatistics
) -> Iterator[Finding]:
    found = {statistic: (values, values) for statistic, values in distribution.moments.named().items()}
    for statistic, level in DECLARED_QUANTILES.items():
        # Four standard errors of the sampled rank, and a step either way for the writer's way to interpolate.
        sampling = 4 * np.sqrt(level * (1 - level) / max(len(columns[0]), 1)) if distribution.rank_error else 0
        slack = sampling + 1 / distribution.steps
        least, most = quantiles(columns, [max(level - slack, 0), min(level + slack, 1)])
        found[statistic] = least, most
    if hit := disagreement(name, distribution.labels, declared[name], found):
        yield Finding("statistics", "warning", None, None, name, hit.message)
