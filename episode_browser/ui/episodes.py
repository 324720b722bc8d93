"""Reads an episode for a page that plays it."""

from ..api.dataset.layout import layout_spec
from ..api.player import NEIGHBOURS, manifest
from ..api.player.payloads import Manifest
from ..api.space import first_look
from ..links import Address
from ..loaders import Dataset, noting_failures
from ..text.summary import dataset_name
from ..workspace import OpenEpisode, Selection, Workspace, neighbourhood
from ..workspace.prefetch import prefetch


def describe(
    workspace: Workspace,
    address: Address,
    dataset: Dataset,
    episode_id: int,
    selection: Selection,
    *,
    wait: bool = False,
) -> tuple[Manifest, OpenEpisode]:
    with noting_failures():  # so that a file which does not arrive is waited for once
        opened = workspace.datasets.open_episode(address, dataset, episode_id, wait=wait)
        described = manifest(address, dataset, opened, is_shared=workspace.settings.is_shared)
        described["space"] = first_look(workspace, dataset, opened.episode)
    described["layout"] = layout_spec(dataset)
    described["filter"], described["name"] = selection.query(), dataset_name(dataset)
    if selection.query():
        scan = workspace.scans.of(address, dataset)
        near = neighbourhood(scan, selection, dataset.position_of(episode_id), NEIGHBOURS)
        described["neighbours"] = near["neighbours"]
    return described, opened


def prefetch_next(workspace: Workspace, address: Address, dataset: Dataset, described: Manifest) -> None:
    if later := described["neighbours"][described["neighbours"].index(described["id"]) + 1 :]:
        prefetch(workspace.datasets, address, dataset, later[0])
