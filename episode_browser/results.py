"""Results for programs: plain lists and dicts, which notebooks show as tables and pandas takes."""

from abc import ABC, abstractmethod
from typing import Any

from .links import Address
from .loaders.model import Dataset, card


def link_to(dataset: Dataset, app: str, episode: int | None = None, step: int | None = None) -> str | None:
    return None if dataset.is_in_memory else Address.of(dataset).full_link(app, episode, step)


class ResultTable(ABC):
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
