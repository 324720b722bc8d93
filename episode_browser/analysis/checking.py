"""Checks and measures a dataset for a program."""

from dataclasses import replace
from typing import Any

from ..links import USUAL_APP
from ..loaders.model import Dataset
from ..results import ResultTable, link_to
from .checks import Finding
from .insights_json import episodes_of, insights_of
from .scan import Scanner, Snapshot


class Findings(list[Finding], ResultTable):
    title = "Findings"

    @property
    def columns(self) -> list[str]:
        return ["severity", "check", "episode", "step", "field", "message", "link"]

    def _rows(self) -> list[list[Any]]:
        return [[getattr(finding, name) for name in self.columns] for finding in self]


class Insights(list[dict[str, Any]], ResultTable):
    title = "Insights"
    overall: dict[str, Any]
    """It has what holds for the whole dataset, as in `insights --json`."""

    @property
    def columns(self) -> list[str]:
        return list(self[0]) if self else ["episode", "link"]

    def _rows(self) -> list[list[Any]]:
        return [list(row.values()) for row in self]


def _scanned(dataset: Dataset, *, frames: bool) -> Snapshot:
    scanner = Scanner(dataset)
    list(scanner.scan_all(frames=frames))
    return scanner.results.snapshot()


def check_dataset(dataset: Dataset, frames: bool = False, *, app: str = USUAL_APP) -> Findings:  # noqa: FBT001, FBT002
    """Returns the findings, the worst first, with links to `app`. `frames` decodes all frames. Raises DatasetError."""
    findings = _scanned(dataset, frames=frames).assessment.findings
    return Findings(replace(each, link=link_to(dataset, app, *each.place or ())) for each in findings)


def measure_dataset(dataset: Dataset, *, app: str = USUAL_APP) -> Insights:
    """Returns the insights as a row for each episode, with links to `app`. Raises DatasetError."""
    snapshot = _scanned(dataset, frames=False)
    rows = Insights(row | {"link": link_to(dataset, app, row["episode"])} for row in episodes_of(snapshot))
    rows.overall = insights_of(dataset, snapshot)
    return rows
