"""Opens the episodes that a link names, for a clip or an HTML file."""

from collections.abc import Sequence

from ...curation.columns import own_columns_of
from ...export.scene.episodes import Member
from ...export.scene.scene import Scene
from ...export.scene.view import View
from ...links import MOST_COMPARED, Address, Compared, PastedLink, compared_in
from ...loaders.errors import DatasetError, RemoteError
from ...player.curves import own_curves
from . import Workspace
from .datasets import linked_episode


def open_scene(workspace: Workspace, text: str) -> Scene:
    """Raises DatasetError for a link that does not fit its data."""
    link = PastedLink.parse(text)
    if link is None or link.page == "dataset":
        remedy = "Press Copy link in the player or in a comparison, and put the link in quotes."
        raise DatasetError(text[:200], "this is not a link to an episode", remedy)
    query, is_comparison = link.address.query() | dict(link.view), link.page == "compare"
    first = workspace.datasets.as_linked(link.address, query)
    wanted = compared_in(query) if is_comparison else [Compared(Address.of(first), linked_episode(first, query))]
    if not 0 < len(wanted) <= MOST_COMPARED:
        raise DatasetError(
            "The link", f"it lists {len(wanted)} episodes", f"List 1 to {MOST_COMPARED}, as episodes=2,4."
        )
    curves: set[str] = set()
    members, addresses = [], list(dict.fromkeys(each.address for each in wanted))
    for each in wanted:
        dataset = workspace.datasets.at(each.address)
        opened = workspace.datasets.open_episode(Address.of(dataset), dataset, each.episode, wait=True)
        if isinstance(opened.error, RemoteError) or not len(opened.episode):
            raise opened.error or DatasetError(
                dataset.location, f"episode {each.episode} has no steps", "Choose another."
            )
        scan = workspace.scans.showing(Address.of(dataset), dataset, opened)
        if not scan.dataset.files.is_remote:  # There it would download other episodes.
            list(scan.scanner.settle_meanings())
        curves.update(own_curves(dataset, opened.episode, own_columns_of(scan).current())[0])
        members.append(Member(scan, opened.episode, opened.error, ("", *"bcd")[addresses.index(each.address)]))
    return Scene(members, View(_without_curves(link.view, curves)), is_comparison=is_comparison)


def _without_curves(view: Sequence[tuple[str, str]], curves: set[str]) -> list[tuple[str, str]]:
    """The user's curves are no part of what is handed on, although the player's link names them among its signals."""

    def signals(text: str) -> str:
        return "" if text in curves else ",".join(name for name in text.split(",") if name not in curves)

    return [(key, signals(value) if key == "signals" else value) for key, value in view]
