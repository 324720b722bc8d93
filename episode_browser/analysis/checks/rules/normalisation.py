"""Dimensions that training cannot scale by their spread."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.errors import short_list
from ....loaders.model import MOTION_ROLES
from .. import thresholds
from ..check import Check
from ..finding import Finding
from ..moments import Distribution, quantiles
from ..statistics import DatasetStatistics

FEWEST_FOR_QUANTILES = 200
MOST_NAMED = 4


class Narrow(Check[None]):
    name = "narrow"
    title = "Dimension too narrow to normalise"
    reason = "Dividing by its spread makes rare values huge, and the loss explodes."
    remedy = "Leave the dimension out, or set a minimum for the spread that normalisation divides by."
    needs = "continuous actions or states, over 200 steps or more"
    marks_example = True
    NARROW_REACH = 100  # The farthest value must lie this many times the span of the central 98% outside it.

    def count_checked(self, measured: int, dataset: DatasetStatistics) -> int:
        return dataset.readable if any(map(_is_normalised, dataset.distributions.values())) else 0

    def assess(self, measurements: Mapping[int, None], dataset: DatasetStatistics) -> Iterable[Finding]:
        normalised = {name: each for name, each in dataset.distributions.items() if _is_normalised(each)}
        for name, distribution in normalised.items():
            yield from self._far_reaching(name, distribution)
        constant = {name: part for name, each in normalised.items() if (part := _constant_part(name, each))}
        if constant:
            effect = "Normalising by a spread of zero fails, unless the training code guards against it."
            message = f"Some dimensions never change: {short_list(list(constant.values()), MOST_NAMED)}. {effect}"
            yield self.finding(message, next(iter(constant)), severity="note")

    def _far_reaching(self, name: str, distribution: Distribution) -> Iterator[Finding]:
        columns, ends = distribution.columns(), (distribution.moments.low, distribution.moments.high)
        q01, q99 = quantiles(columns, [0.01, 0.99])
        beyond = np.array([q01 - ends[0], ends[1] - q99])
        is_switch = [np.count_nonzero(np.diff(column)) < thresholds.SWITCH_VALUES for column in columns]
        reach = np.where(is_switch, 0, np.nan_to_num(beyond.max(axis=0) / (q99 - q01), posinf=np.inf))
        narrow = int((reach > self.NARROW_REACH).sum())
        if not narrow:
            return
        column = int(reach.argmax())
        side = int(beyond[:, column].argmax())
        times = f"{reach[column]:,.0f} times that span away" if np.isfinite(reach[column]) else "and that span is zero"
        message = (
            f"98% of {name}[{distribution.labels[column]}] lies between {q01[column]:.6g} and {q99[column]:.6g}, "
            f"but it reaches {ends[side][column]:.4g}, {times}."
        )
        if narrow > 1:
            message += f" So do {narrow - 1} more of its dimensions."
        example = distribution.place_of_extreme(column, is_highest=side == 1)
        yield self.finding(message, name, example=example, column=column)


def _constant_part(name: str, distribution: Distribution) -> str:
    """Names the dimensions that never change, or only counts them if they are many, as padding is."""
    labels = distribution.labels
    constant = [labels[at] for at in np.flatnonzero(distribution.moments.low == distribution.moments.high)]
    if len(constant) == len(labels):
        return name
    if len(constant) > MOST_NAMED:
        return f"{len(constant):,} of the {len(labels):,} in {name}"
    return f"{name}[{', '.join(constant)}]" if constant else ""


def _is_normalised(distribution: Distribution) -> bool:
    is_motion = distribution.role in MOTION_ROLES
    return is_motion and distribution.is_continuous and distribution.steps >= FEWEST_FOR_QUANTILES
