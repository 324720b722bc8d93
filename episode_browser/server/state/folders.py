"""The folders that the Open page may walk through: any on one's own machine, and the roots of a shared server."""

from dataclasses import dataclass
from pathlib import Path

from ...loaders.errors import DatasetError
from ...loaders.formats import may_be_a_dataset
from ...loaders.sources import Policy, Source, locate, natural_order

LISTED = 60


@dataclass(frozen=True)
class Child:
    name: str
    location: str
    is_folder: bool
    may_open: bool


@dataclass(frozen=True)
class FolderView:
    location: str
    above: str | None
    children: list[Child]
    more: int
    """It counts the entries that are not listed."""


def starting_places(policy: Policy) -> list[str]:
    roots = [f"root://{root.name}" for root in policy.roots if not root.only_file]
    return roots if policy.restricted else [str(Path.home()), *roots]


def look_into(location: str, policy: Policy, wanted: str = "") -> FolderView:
    """`wanted` is a part of the names to list. Raises DatasetError for a folder that the policy forbids."""
    # As a path, it is not taken for a Hub name if the folder has gone.
    folder = locate(Path(location) if Path(location).is_absolute() else location, None, policy).folder
    entries = [
        entry
        for entry in folder.entries()
        if wanted.casefold() in entry.name.casefold() and (entry.is_folder or may_be_a_dataset(folder, entry.name))
    ]
    entries.sort(key=lambda entry: (not entry.is_folder, natural_order(entry.name.casefold())))
    children = [_child(folder, entry.name, is_folder=entry.is_folder) for entry in entries[:LISTED]]
    above = folder.parent()
    return FolderView(folder.location, above.location if above else None, children, len(entries) - len(children))


def _child(folder: Source, name: str, *, is_folder: bool) -> Child:
    try:
        may_open = not is_folder or may_be_a_dataset(folder.child(name))
    except DatasetError:  # walking into it says why
        may_open = False
    return Child(name, folder.name(name), is_folder, may_open)
