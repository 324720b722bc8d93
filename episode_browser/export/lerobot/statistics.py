"""LeRobot's statistics of the exported rows, and of a sample of the frames."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...loaders.readers import Array

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
SHARES = np.array(list(QUANTILES.values()))[:, None]
SAMPLED_VALUES, LEAST_SAMPLE, PIXELS_SAMPLED = 1_000_000, 5000, 100_000
FRAMES_SAMPLED, PIXELS_OF_A_FRAME = 100, 2000

Statistics = dict[str, Array]


def sample_size(width: int) -> int:
    """The rows of a feature up to which its quantiles are exact."""
    return max(SAMPLED_VALUES // width, LEAST_SAMPLE)


def sampled_steps(steps: int, episodes: int) -> list[int]:
    """Of one episode, those whose frames count. Over all episodes they are about 100, or one of each."""
    count = min(math.ceil(FRAMES_SAMPLED / episodes), steps)
    return [int((at + 0.5) * steps / count) for at in range(count)]


def sampled_pixels(frame: Array) -> Array:
    """As rows of channels."""
    stride = max(math.isqrt(frame.shape[0] * frame.shape[1] // PIXELS_OF_A_FRAME), 1)
    return frame[::stride, ::stride].reshape(-1, (*frame.shape, 1)[2]).astype(np.float64)


@dataclass
class Summary:
    """Of some rows, by dimension. Values that are not finite are left out."""

    count: int
    """Rows; for a camera, frames."""
    finite: Array
    mean: Array
    squares: Array
    """The sum of the squared distances from the mean."""
    least: Array
    greatest: Array
    sample: list[Array] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Array, count: int) -> "Summary":
        """With all of the rows as its sample."""
        rows = rows.astype(np.float64, order="F")  # each dimension in one piece
        if (is_finite := np.isfinite(rows)).all():  # the usual case, and several times quicker
            finite, mean = np.full(rows.shape[1], len(rows)), rows.mean(axis=0)
            return cls(
                count, finite, mean, np.square(rows - mean).sum(axis=0), rows.min(axis=0), rows.max(axis=0), [rows]
            )
        finite = is_finite.sum(axis=0)
        mean = rows.sum(axis=0, where=is_finite) / np.maximum(finite, 1)
        squares = np.square(rows - mean).sum(axis=0, where=is_finite)
        ends = rows.min(axis=0, where=is_finite, initial=np.inf), rows.max(axis=0, where=is_finite, initial=-np.inf)
        return cls(count, finite, mean, squares, *ends, [np.where(is_finite, rows, np.nan)])

    def thin(self, share: float, random: np.random.Generator) -> None:
        if share < 1:
            self.sample = [rows[random.random(len(rows)) < share] for rows in self.sample]

    def add(self, other: "Summary") -> None:
        finite, distance = self.finite + other.finite, other.mean - self.mean
        weight = other.finite / np.maximum(finite, 1)
        self.squares = self.squares + other.squares + distance**2 * self.finite * weight
        self.mean, self.finite, self.count = self.mean + distance * weight, finite, self.count + other.count
        self.least, self.greatest = np.minimum(self.least, other.least), np.maximum(self.greatest, other.greatest)
        self.sample = self.sample + other.sample

    def statistics(self, shape: tuple[int, ...]) -> Statistics:
        ordered = np.sort(np.concatenate(self.sample), axis=0)  # NaN comes last
        columns, last = np.arange(ordered.shape[1]), np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
        whole, part = np.divmod(SHARES * last, 1)
        below = ordered[whole.astype(int), columns]
        above = ordered[np.minimum(whole.astype(int) + 1, last), columns]
        deviation = np.sqrt(self.squares / np.maximum(self.finite, 1))
        values = np.vstack([self.least, self.greatest, self.mean, deviation, below + (above - below) * part])
        values[:, self.finite == 0] = np.nan
        named = dict(zip(("min", "max", "mean", "std", *QUANTILES), values.reshape(-1, *shape), strict=True))
        return named | {"count": np.array([self.count])}


def add_all(totals: dict[str, Summary], parts: dict[str, Summary]) -> None:
    for name, part in parts.items():
        if totals.setdefault(name, part) is not part:
            totals[name].add(part)
