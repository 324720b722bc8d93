"""What `episode-browser insights` prints for people."""

from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from ..analysis.meanings_json import dimensions_text, meaning_text
from ..formatting import printable
from ..loaders.errors import counted
from .terminal import plain_console

Json = dict[str, Any]

EPISODES_PRINTED, ACTIONS_PRINTED = 20, 4


def print_insights(found: Json) -> None:
    console, lag, autocorrelation = plain_console(), found["lag"], found["autocorrelation"]

    def steps(count: int | None) -> str:
        seconds = f" ({count / found['fps']:.2g} s)" if count and found["fps"] else ""
        return "" if count is None else counted(count, "step") + seconds

    _print_meanings(console, found)
    _part(console, "Lag from action to state", steps(lag["steps"]), lag)
    rows = [
        [each["action"], _state_name(each), each["kind"], each["steps"], each["episodes"]] for each in lag["joints"]
    ]
    _table(console, ["Action", "State", "Kind", "Lag", "Episodes"], rows)
    _part(console, "Suggested chunk length", steps(autocorrelation["chunk_steps"]), autocorrelation)
    for measure in found["measures"].values():
        _part(console, measure["title"], f"median {_cell(measure['median'])}", measure)
    _print_episodes(console, found)
    discrete = found["discrete_actions"]
    _part(console, "Discrete actions", _commonest(discrete), discrete)
    if any(subset.get("returns") or subset.get("failure") or subset["actions"] for subset in found["subsets"]):
        _table(
            console, ["Subset", "Episodes", "Mean return", "Commonest actions"], list(map(_subset, found["subsets"]))
        )
    console.print(f"From {counted(found['scanned'], 'episode')}.", style="bold")


def _print_meanings(console: Console, found: Json) -> None:
    rows = [[each["field"], dimensions_text(each), meaning_text(each), _basis(each)] for each in found["meanings"]]
    if rows:
        sample = counted(found["meanings_episodes"], "episode")
        method = f"From {sample}. --json gives the reasons, and --layout corrects them."
        console.print("What the numbers mean", style="bold")
        console.print(Padding(method, (0, 2), style="dim", expand=False))
        _table(console, ["Field", "Dimensions", "Meaning", "Known how"], rows)


def _basis(row: Json) -> str:
    basis, of_side = row["basis"], row["closed_basis"]
    return str(basis) if of_side in (None, basis) else f"{basis}; its side is {of_side}"


def _state_name(joint: Json) -> str:
    """Leaves out the dimension's name where the action has the same."""
    return str(joint["state"]).removesuffix("[" + joint["action"].partition("[")[2])


def _part(console: Console, title: str, value: str, part: Json) -> None:
    console.print(printable(f"{title}: {'not available' if part['absent'] else value}"), style="bold")
    console.print(Padding(printable(part["absent"] or part["method"]), (0, 2), style="dim", expand=False))


def _print_episodes(console: Console, found: Json) -> None:
    names = [name for name, measure in found["measures"].items() if not measure["absent"]]
    episodes = sorted(found["episodes"], key=lambda episode: -(episode["distance"] or 0)) if names else []
    rows = [
        [each["episode"], *(each[name] for name in names), "–".join(map(str, each["suggested_trim"] or ())) or None]
        for each in episodes[:EPISODES_PRINTED]
    ]
    _table(console, ["Episode", *(found["measures"][name]["title"] for name in names), "Suggested trim"], rows)
    if episodes[EPISODES_PRINTED:]:
        console.print(f"  and {len(episodes) - EPISODES_PRINTED:,} more; --json lists them all.\n")


def _commonest(part: Json) -> str:
    shares = sorted(zip(part["shares"], part["actions"], strict=True), reverse=True)[:ACTIONS_PRINTED]
    return ", ".join(f"{action} {share:.0%}" for share, action in shares)


def _subset(subset: Json) -> list[object]:
    last = subset.get("failure") or _commonest(subset)
    return [subset["subset"], subset.get("scanned"), (subset.get("returns") or {}).get("mean"), last]


def _table(console: Console, headings: list[str], rows: list[list[Any]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(_cell, row))
    if rows:
        console.print(Padding(table, (1, 2), expand=False))


def _cell(value: object) -> str:
    return "–" if value is None else f"{value:.4g}" if isinstance(value, float) else printable(str(value))
