"""Results for programs: plain lists and dicts, which notebooks show as tables and pandas takes."""

from abc import ABC, abstractmethod
from typing import Any

from .analysis.checks import Finding
from .curation.reviews import Review
from .links import Address
from .loaders.model import Dataset, card

Row = dict[str, Any]


def link_to(dataset: Dataset, app: str, episode: int | None = None, step: int | None = None) -> str | None:
    return None if dataset.is_in_memory else Address.of(dataset).full_link(app, episode, step)


class Table(ABC):
    title: str

    @property
    @abstractmethod
    def columns(self) -> list[str]: ...

    @abstractmethod
    def _rows(self) -> list[list[Any]]: ...

    def to_pandas(self) -> Any:
        import pandas as pd

        table = pd.DataFrame(self._rows(), columns=self.columns)
        return table.astype({name: "Int64" for name in ("episode", "step") if name in self.columns})

    def _repr_html_(self) -> str:
        rows = self._rows()
        return card(self.title, [f"{len(rows):,}"], self.columns, rows)


class Findings(list[Finding], Table):
    title = "Findings"

    @property
    def columns(self) -> list[str]:
        return ["severity", "check", "episode", "step", "field", "message", "link"]

    def _rows(self) -> list[list[Any]]:
        return [[getattr(finding, name) for name in self.columns] for finding in self]


class ReviewsByEpisode(dict[int, Review], Table):
    title = "Reviews"

    @property
    def columns(self) -> list[str]:
        return ["episode", "verdict", "trim", "task", "segments", "notes", "author", "time", "link"]

    def _rows(self) -> list[list[Any]]:
        def row(review: Review) -> list[Any]:
            segments = [(each.first, each.last, each.label) for each in review.segments]
            own = {"segments": segments, "notes": [(note.step, note.text) for note in review.notes]}
            return [own.get(name, getattr(review, name)) for name in self.columns]

        return list(map(row, self.values()))


class Insights(list[Row], Table):
    title = "Insights"
    overall: Row
    """What holds for the whole dataset, as in `insights --json`."""

    @property
    def columns(self) -> list[str]:
        return list(self[0]) if self else ["episode", "link"]

    def _rows(self) -> list[list[Any]]:
        return [list(row.values()) for row in self]
