"""Formats results as Markdown tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

Row = Sequence[str]
"""A benchmark yields its table's heading, and then each row as soon as it is measured."""
COMPARISON = "Work", "Ours", "Against", "Theirs", "Ratio", "Target"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def size(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 9.95 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.2f}×"


def verdict(target: str, *, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


@dataclass(frozen=True)
class Comparison:
    work: str
    ours: float
    against: str
    theirs: float
    is_memory: bool = False

    def _row(self, ratio: str, target: str) -> Row:
        text = size if self.is_memory else duration
        return self.work, text(self.ours), self.against, text(self.theirs), ratio, target

    def gain(self, least: float | None = None) -> Row:
        ratio = self.theirs / self.ours
        target = verdict(f"{least:g}×", is_met=ratio >= least) if least else ""
        better, worse = ("less", "more") if self.is_memory else ("faster", "slower")
        return self._row(f"{times(ratio)} {better}" if ratio >= 1 else f"{times(1 / ratio)} {worse}", target)

    def share(self, most: float) -> Row:
        ratio = self.ours / self.theirs
        return self._row(f"{times(ratio)} as long", verdict(f"at most {most:g}×", is_met=ratio <= most))


def markdown(rows: Iterable[Row]) -> Iterator[str]:
    for number, row in enumerate(rows):
        yield f"| {' | '.join(row)} |"
        if not number:
            yield "|---" * len(row) + "|"
