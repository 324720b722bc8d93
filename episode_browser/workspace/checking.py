"""Checks a dataset for a program."""

from ..checks import Finding
from ..loaders import Dataset
from ..scan import Scanner


def check_dataset(dataset: Dataset, frames: bool = False) -> list[Finding]:  # noqa: FBT001, FBT002 (the public form)
    """The findings, the worst first. `frames` decodes every frame too. Raises DatasetError if it cannot look."""
    scanner = Scanner(dataset)
    list(scanner.restore(frames=frames))
    list(scanner.scan(scanner.pending(range(len(dataset)), frames=frames), frames=frames))
    return scanner.results.snapshot().assessment.findings
