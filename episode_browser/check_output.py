"""What `episode-browser check` prints."""

from collections import Counter
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from .checks import CHECKS, Finding, Tally, Verdict
from .links import Address
from .loaders import Dataset
from .summary import counted, printable

PRINTED_OF_A_KIND = 10
STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold"}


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


def print_findings(address: Address, tally: Tally, verdict: Verdict, app: str, console: Console) -> None:
    for (severity, check), group in groupby(verdict.findings, lambda finding: (finding.severity, finding.check)):
        findings = list(group)
        console.print(Text.assemble((f"{severity}: {CHECKS[check].title}", STYLES[severity]), f" [{check}]"))
        console.print(Padding(CHECKS[check].why, (0, 2), style="dim", expand=False))
        for finding in findings[:PRINTED_OF_A_KIND]:
            where = "Dataset" if finding.episode is None else f"Episode {finding.episode}"
            console.print(f"  {where}: {printable(finding.message)}", soft_wrap=True)
            console.print(f"    {link_to(finding, address, app)}", style="cyan", soft_wrap=True)
        if findings[PRINTED_OF_A_KIND:]:
            console.print(f"  and {len(findings) - PRINTED_OF_A_KIND:,} more; --json lists them all.")
        console.print()
    found = {finding.check for finding in verdict.findings}
    quiet = [name for name in CHECKS if name not in found and name != "oddity"]
    for title, was_run in ("Passed", True), ("Not checked", False):
        if names := [name for name in quiet if bool(verdict.checked[name]) == was_run]:
            console.print(f"{title}: {', '.join(names)}.", soft_wrap=True)
    counts = Counter(finding.severity for finding in verdict.findings)
    totals = ", ".join(counted(counts[severity], severity) for severity in ("error", "warning", "note"))
    console.print(f"{totals} in {tally.scanned:,} of {counted(len(tally.ids), 'episode')}.", style="bold")
