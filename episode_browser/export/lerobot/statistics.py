"""LeRobot's statistics of the exported rows, and of a sample of the frames."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...loaders.readers import Array

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
LEVELS = np.array(list(QUANTILES.values()))[:, None]
SAMPLED_VALUES, MIN_SAMPLE_ROWS, PIXELS_SAMPLED = 1_000_000, 5000, 100_000
FRAMES_SAMPLED, PIXELS_OF_A_FRAME = 100, 2000

Statistics = dict[str, Array]


def sample_size(width: int) -> int:
    """Returns the number of rows up to which a feature's quantiles are exact."""
    return max(SAMPLED_VALUES // width, MIN_SAMPLE_ROWS)


def sampled_steps(steps: int, episodes: int) -> list[int]:
    """Returns the steps of one episode whose frames are sampled: about 100 over all episodes, or one of each."""
    count = min(math.ceil(FRAMES_SAMPLED / episodes), steps)
    return [int((at + 0.5) * steps / count) for at in range(count)]


def sampled_pixels(frame: Array) -> Array:
    """Returns a row for each sampled pixel, with a column for each channel."""
    stride = max(math.isqrt(frame.shape[0] * frame.shape[1] // PIXELS_OF_A_FRAME), 1)
    return frame[::stride, ::stride].reshape(-1, (*frame.shape, 1)[2]).astype(np.float64)


@dataclass
class Summary:
    """The running statistics of some rows, by dimension. Values that are not finite are left out."""

    count: int
    """It counts rows, or a camera's frames."""
    finite: Array
    mean: Array
    sum_of_squares: Array
    minimum: Array
    maximum: Array
    sample: list[Array] = field(default_factory=list)

    @classmethod
    def of(cls, rows: Array, count: int) -> "Summary":
        """Keeps all of the rows as the sample."""
        rows = rows.astype(np.float64, order="F")  # each dimension in one piece
        is_finite = np.isfinite(rows)
        if is_finite.all():  # the usual case, and several times quicker
            finite, mean = np.full(rows.shape[1], len(rows)), rows.mean(axis=0)
            sum_of_squares = np.square(rows - mean).sum(axis=0)
            return cls(count, finite, mean, sum_of_squares, rows.min(axis=0), rows.max(axis=0), [rows])
        finite = is_finite.sum(axis=0)
        mean = rows.sum(axis=0, where=is_finite) / np.maximum(finite, 1)
        sum_of_squares = np.square(rows - mean).sum(axis=0, where=is_finite)
        ends = rows.min(axis=0, where=is_finite, initial=np.inf), rows.max(axis=0, where=is_finite, initial=-np.inf)
        return cls(count, finite, mean, sum_of_squares, *ends, [np.where(is_finite, rows, np.nan)])

    def thin(self, share: float, random: np.random.Generator) -> None:
        if share < 1:
            self.sample = [rows[random.random(len(rows)) < share] for rows in self.sample]

    def add(self, other: "Summary") -> None:
        finite, distance = self.finite + other.finite, other.mean - self.mean
        weight = other.finite / np.maximum(finite, 1)
        self.sum_of_squares = self.sum_of_squares + other.sum_of_squares + distance**2 * self.finite * weight
        self.mean, self.finite, self.count = self.mean + distance * weight, finite, self.count + other.count
        self.minimum, self.maximum = np.minimum(self.minimum, other.minimum), np.maximum(self.maximum, other.maximum)
        self.sample += other.sample

    def pack(self) -> None:
        """Joins the sample into one array, in single precision if that changes no value."""
        rows = np.concatenate(self.sample)
        single = rows.astype(np.float32)
        self.sample = [single if np.array_equal(single, rows, equal_nan=True) else rows]

    def statistics(self, shape: tuple[int, ...]) -> Statistics:
        ordered = np.concatenate(self.sample, dtype=np.float64)
        ordered.sort(axis=0)  # NaN comes last
        columns, last = np.arange(ordered.shape[1]), np.maximum(np.isfinite(ordered).sum(axis=0) - 1, 0)
        whole, part = np.divmod(LEVELS * last, 1)
        below = ordered[whole.astype(int), columns]
        above = ordered[np.minimum(whole.astype(int) + 1, last), columns]
        deviation = np.sqrt(self.sum_of_squares / np.maximum(self.finite, 1))
        values = np.vstack([self.minimum, self.maximum, self.mean, deviation, below + (above - below) * part])
        values[:, self.finite == 0] = np.nan
        named = dict(zip(("min", "max", "mean", "std", *QUANTILES), values.reshape(-1, *shape), strict=True))
        return named | {"count": np.array([self.count])}


def stacked(episodes: list[Statistics]) -> Statistics:
    return {key: np.array([each[key] for each in episodes]) for key in episodes[0]}


def add_all(totals: dict[str, Summary], parts: dict[str, Summary]) -> None:
    for name, part in parts.items():
        if totals.setdefault(name, part) is not part:
            totals[name].add(part)
