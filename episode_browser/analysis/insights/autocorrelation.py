"""Measures for how long an action predicts those after it."""

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, reference_span

FEWEST_STEPS, MOST_STEPS, LONGEST_LAG = 10, 4096, 200
LEAST_SPREAD = 0.05  # A dimension moves if its spread exceeds this share of the signal's reference span.
HALF = 0.5
SCALE = 10_000  # Values are scaled to whole numbers, whose sums do not depend on the order of the episodes.


def autocorrelation(motion: Motion) -> Array | None:
    """Returns the mean over the moving dimensions for each lag, multiplied by SCALE."""
    parts = []
    for signal in motion.actions.values():
        rows = np.array(signal.rows[:MOST_STEPS].T, np.float64, order="C")
        rows -= rows[:, :1]
        rows -= rows.mean(axis=1, keepdims=True)
        sizes = np.linalg.norm(rows, axis=1)
        is_moving = sizes > LEAST_SPREAD * reference_span(sizes)
        parts.append(rows[is_moving] / sizes[is_moving, None])
    if len(motion.episode) < FEWEST_STEPS or not sum(map(len, parts)):
        return None
    rows = np.concatenate(parts)
    lags = min(rows.shape[1] // 2, LONGEST_LAG)
    spectra = np.fft.rfft(rows, 1 << (rows.shape[1] + lags).bit_length())
    power = (spectra.real**2 + spectra.imag**2).mean(axis=0)
    return np.asarray(np.round(SCALE * np.fft.irfft(power)[: lags + 1]), np.int16)


def mean_curve(sums: Array, counts: Array) -> Array:
    """Returns the mean for each lag that at least half of the episodes are long enough for."""
    known = (counts > 0) & (2 * counts >= counts[0])
    return np.asarray(sums[known] / counts[known] / SCALE)


def chunk_length(curve: Array) -> int | None:
    return int((curve < HALF).argmax()) if (curve < HALF).any() else None
