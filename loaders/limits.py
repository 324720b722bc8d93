"""The most that a dataset may ask of this machine. Each is checked before the work; docs/limits.md lists them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from .errors import DatasetError

Item = TypeVar("Item")
MB = 1 << 20
ASK_FOR_MORE = "If that is really meant, report it so that the limit can be raised."


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str = "Check how the file was written."

    def exceeded(self, subject: str) -> tuple[str, str]:
        """Returns the cause and the remedy for a DatasetError."""
        most = f"{self.most // MB:,} MB" if self.unit == "bytes" else f"{self.most:,} {self.unit}"
        return f"{subject} is over the limit of {most}", f"{self.remedy} {ASK_FOR_MORE}"

    def check(self, found: float, file: str, subject: str) -> None:
        if found > self.most:
            raise DatasetError(file, *self.exceeded(subject))

    def check_depth(self, top: Item, inside: Callable[[Item], Iterable[Item]], file: str, subject: str) -> None:
        """Walks level by level, since a deep tree would break recursion."""
        level, depth = [top], 0
        while level := [inner for item in level for inner in inside(item)]:
            depth += 1
            self.check(depth, file, subject)


SPLIT = "Split the recording."

METADATA = Limit(32 * MB, "bytes")
METADATA_LINES = Limit(2048 * MB, "bytes")
METADATA_NESTING = Limit(128, "levels")  # one level of an RLDS schema takes three of JSON
CARD_VALUES = Limit(1_000_000, "values")
PATH = Limit(4096, "characters")
SCHEMA_NESTING = Limit(32, "levels")
FIELDS = Limit(2000, "fields")
DIMENSIONS = Limit(50_000, "dimensions")
EPISODES = Limit(10_000_000, "episodes", "Split the dataset.")
EPISODE_FILES = Limit(5_000_000, "files", SPLIT)
TABLE_ROWS = Limit(100_000_000, "rows", "Split the dataset.")
STEPS = Limit(5_000_000, "steps", SPLIT)
RECORD = Limit(2048 * MB, "bytes", SPLIT)  # a protocol buffer cannot be larger
RECORD_ENTRIES = Limit(1_000_000, "entries")
PIXELS = Limit(8192 * 8192, "pixels", "Scale the frames down.")
UNPACKED = Limit(2048 * MB, "bytes")
TEXT_TABLE = Limit(256 * MB, "bytes", "Split it, or save it as parquet.")
URDF = Limit(4 * MB, "bytes")
ROBOT_PARTS = Limit(1000, "parts")
MESHES = Limit(128 * MB, "bytes", "Simplify them.")
PREDICTIONS = Limit(256 * MB, "bytes", "Save them in single precision, or with a shorter horizon.")
POLICIES = Limit(6, "policies", "Compare fewer at a time.")
HORIZON = Limit(1000, "steps", "Save only the first steps of each chunk.")
UNPACKED_VALUE = Limit(256 * MB, "bytes")
