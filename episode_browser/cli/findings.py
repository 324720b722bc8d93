"""The findings of `episode-browser check`, as links and as JSON."""

from typing import Any

from .checks import CHECKS, Finding, Tally, Verdict
from .links import Address
from .loaders import Dataset


def link_to(finding: Finding, address: Address, app: str) -> str:
    return f"{app.rstrip('/')}/{address.episode_link(*finding.place) if finding.place else address.dataset_link()}"


def as_json(dataset: Dataset, address: Address, tally: Tally, verdict: Verdict, app: str) -> dict[str, Any]:
    """Its keys are a public contract."""
    return {
        "source": dataset.location,
        "revision": dataset.revision,
        "subset": dataset.subset,
        "split": dataset.split,
        "episodes": len(dataset),
        "scanned": tally.scanned,
        "checked": verdict.checked,
        "findings": [
            {name: getattr(finding, name) for name in ("check", "severity", "episode", "step", "field", "message")}
            | {"why": CHECKS[finding.check].why, "link": link_to(finding, address, app)}
            for finding in verdict.findings
        ],
    }
