"""For how long one action tells of those after it."""

import numpy as np

from ...loaders.readers import Array
from ..meaning import Motion, reference_span

FEWEST_STEPS, MOST_STEPS, LONGEST_LAG = 10, 4096, 200
LEAST_SPREAD = 0.05  # of the signal's wider dimensions
HALF = 0.5
WHOLE = 10_000  # sums of whole numbers do not depend on the order of the episodes


def autocorrelation(motion: Motion) -> Array | None:
    """By lag, in parts of WHOLE: the mean over the dimensions that move."""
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
    return np.asarray(np.round(WHOLE * np.fft.irfft(power)[: lags + 1]), np.int16)


def mean_curve(sums: Array, counts: Array) -> Array:
    """As far as half of the episodes reach."""
    known = (counts > 0) & (2 * counts >= counts[0])
    return np.asarray(sums[known] / counts[known] / WHOLE)


def chunk_length(curve: Array) -> int | None:
    return int((curve < HALF).argmax()) if (curve < HALF).any() else None
