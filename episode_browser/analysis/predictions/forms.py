"""Recognises predictions that were saved before the policy's output was turned back into actions."""

from collections import Counter
from typing import Literal

import numpy as np

from ...loaders.readers import Array
from .chunks import Chunks
from .spread import Spread

Form = Literal["normalised", "changes", "far off"]
SENTENCES: dict[Form, str] = {
    "normalised": "They look normalised: with the dataset's scale and offset put back, they fit far better. "
    "Save them after the policy's postprocessor.",
    "changes": "They look like changes from the last action, but the recorded action is not stored so. "
    "Add the position that they are relative to before you save them.",
    "far off": "They are off by more than two standard deviations of the action. "
    "Check whether they are normalised, relative, in other units or in another order.",
}
SAMPLED_CHUNKS, SAMPLED_PLACES, LEAST_PAIRS = 200, 8, 8
LEAST_ERROR = 0.25  # Predictions that are within this many standard deviations fit as they are.
LEAST_CORRELATION = 0.5
FAR_OFF = 2  # Always predicting the mean is off by at most one standard deviation.
BETTER = 0.5  # Undoing the form must leave at most this share of the error.


def suspected_form(chunks: Chunks, padded: Array, spread: Spread, error: float) -> Form | None:
    """Returns the form of at least half of the dimensions that move. A gripper often stays as it is.

    Row t of `padded` is the action before step t, and `error` is the mean in standard deviations.
    """
    rows = np.unique(np.linspace(0, len(chunks.steps) - 1, SAMPLED_CHUNKS).astype(int))
    places = np.unique(np.linspace(0, chunks.horizon - 1, SAMPLED_PLACES).astype(int))
    steps, values = chunks.steps[rows, None], chunks.values[rows]
    votes: list[Form | None] = []
    for at in np.flatnonzero(spread.moves).tolist():
        predicted, recorded = values[:, :, at].astype(np.float64), padded[steps + 1 + places, at]
        last = np.broadcast_to(padded[steps, at], recorded.shape)
        columns = np.stack([predicted[:, places], predicted.cumsum(axis=1)[:, places], recorded, last]).reshape(4, -1)
        columns = columns[:, ~np.isnan(columns).any(axis=0)]
        if columns.shape[1] >= LEAST_PAIRS and np.ptp(columns[2]) > LEAST_ERROR * spread.std[at]:
            votes.append(_form_of(columns, spread, at))
    counts = Counter(form for form in votes if form).most_common(1)
    if counts and 2 * counts[0][1] >= len(votes):
        return counts[0][0]
    return "far off" if spread.moves.any() and error > FAR_OFF else None


def _form_of(columns: Array, spread: Spread, at: int) -> Form | None:
    predicted, summed, recorded, last = columns

    def error(values: Array) -> float:
        return float(np.abs(values - recorded).mean())

    if error(predicted) < LEAST_ERROR * spread.std[at]:
        return None
    # A policy that has learnt nothing also gains from either correction, but it follows neither curve.
    following = _correlation(predicted, recorded)
    changing = max(_correlation(each, recorded - last) for each in (predicted, summed))
    if max(following, changing) < LEAST_CORRELATION:
        return None
    low, extent = spread.low[at], spread.high[at] - spread.low[at]
    undone: dict[Form, list[Array]] = {
        "normalised": [
            spread.mean[at] + predicted * spread.std[at],
            low + extent * (predicted + 1) / 2,
            low + extent * predicted,
        ],
        "changes": [last + predicted, last + summed],
    }
    form: Form = "normalised" if following > changing else "changes"
    return form if min(map(error, undone[form])) < BETTER * error(predicted) else None


def _correlation(one: Array, other: Array) -> float:
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.corrcoef(one, other)[0, 1]))
