"""Checks and measures a dataset for a program."""

import warnings
from dataclasses import replace
from typing import Any

from ..analysis.checks import Finding
from ..analysis.insights_json import episodes_of, insights_of
from ..analysis.scan import Depth, Scanner, Snapshot, depth_of_check
from ..links import USUAL_APP
from ..loaders.model import Dataset
from ..results import ResultTable, link_to
from .dataset import as_reviewed
from .stored import PathName, reviews_to_follow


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


def _scanned(dataset: Dataset, depth: Depth) -> Snapshot:
    scanner = Scanner(dataset)
    list(scanner.scan_all(depth))
    return scanner.results.snapshot()


def check_dataset(
    dataset: Dataset,
    frames: bool = False,  # noqa: FBT001, FBT002
    *,
    reviewed: bool = False,
    reviews: PathName | None = None,
    app: str = USUAL_APP,
) -> Findings:
    """Returns the findings, the worst first, with links to `app`. `frames` decodes all frames. Raises DatasetError.

    `reviewed` leaves out what the stored reviews drop, fix or dismiss, and `reviews` does so for a file of reviews.
    """
    snapshot = _scanned(dataset, depth_of_check(dataset, frames=frames))
    if reviewed or reviews is not None:
        followed, doubt = reviews_to_follow(dataset, reviews)
        if doubt:
            warnings.warn(doubt, stacklevel=2)
        snapshot = as_reviewed(dataset, snapshot, followed)
    findings = snapshot.assessment.open_findings
    return Findings(replace(each, link=link_to(dataset, app, *each.place or ())) for each in findings)


def measure_dataset(dataset: Dataset, *, app: str = USUAL_APP) -> Insights:
    """Returns the insights as a row for each episode, with links to `app`. Raises DatasetError."""
    snapshot = _scanned(dataset, Depth.ROWS)
    rows = Insights(row | {"link": link_to(dataset, app, row["episode"])} for row in episodes_of(snapshot))
    rows.overall = insights_of(dataset, snapshot)
    return rows
