"""Checks and measures a dataset for a program."""

from dataclasses import replace

from ..links import USUAL_APP
from ..loaders.model import Dataset
from ..results import Findings, Insights, link_to
from .insights_json import episodes_of, insights_of
from .scan import Scanner, Snapshot


def _scanned(dataset: Dataset, *, frames: bool) -> Snapshot:
    scanner = Scanner(dataset)
    list(scanner.restore(frames=frames))
    list(scanner.scan(scanner.pending(range(len(dataset)), frames=frames), frames=frames))
    return scanner.results.snapshot()


def check_dataset(dataset: Dataset, frames: bool = False, *, app: str = USUAL_APP) -> Findings:  # noqa: FBT001, FBT002
    """The findings, the worst first, with links to `app`. `frames` decodes every frame too. Raises DatasetError."""
    findings = _scanned(dataset, frames=frames).assessment.findings
    return Findings(replace(each, link=link_to(dataset, app, *each.place or ())) for each in findings)


def measure_dataset(dataset: Dataset, *, app: str = USUAL_APP) -> Insights:
    """The insights, as a row for each episode, with links to `app`. Raises DatasetError."""
    snapshot = _scanned(dataset, frames=False)
    rows = Insights(row | {"link": link_to(dataset, app, row["episode"])} for row in episodes_of(snapshot))
    rows.overall = insights_of(dataset, snapshot)
    return rows
