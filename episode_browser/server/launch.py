"""Turns the options of `serve` into the rules that the running app follows."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..curation.columns import FileReport, read_columns_file
from ..layouts import as_remembered, given_layout
from ..links import Address, PastedLink
from ..loaders.errors import DatasetError, SeveralDatasetsError, UnclearEpisodesError
from ..loaders.model import Dataset, Layout
from ..loaders.readers import Predictions, Urdf, read_urdf
from ..loaders.sources import Folder, Policy, Root, linked_moment, locate
from ..opening import open_under
from ..predictions import given_predictions, linked_predictions, predictions_text
from ..sample import is_sample
from ..settings import Settings
from ..summary import FILLER_FOLDERS
from .state import Workspace

HOST = r"([A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?"
SITE = re.compile(rf"\*|https?://(\*\.)?{HOST}/?")
ALLOW_RULE = re.compile(rf"{HOST}|https?://{HOST}(/[^?#]*)?|(gs|s3)://[\w.-]+(/[^?#]*)?")


def prepare(
    source: str | None, settings: Settings, layout_file: str | None = None, predictions: Sequence[str] = ()
) -> Workspace:
    """Raises DatasetError if the source cannot be opened."""
    for rule in settings.policy.allowed:
        if not ALLOW_RULE.fullmatch(rule):
            remedy = "Write it as data.example.org, https://data.example.org/robots or gs://bucket/folder."
            raise DatasetError(f"--allow {rule}", "this is not a host, an address or a bucket", remedy)
    if site := next((each for each in settings.embedders if not SITE.fullmatch(each)), None):
        raise DatasetError(
            f"--allow-embed {site}", "this is not the address of a site", "Write it as https://lab.example.org."
        )
    if source is None:
        if layout_file or predictions:
            raise DatasetError(
                "--layout" if layout_file else "--predictions",
                "it describes a dataset, but none was given",
                "Add the SOURCE.",
            )
        return Workspace(settings)
    layout = given_layout(layout_file) if layout_file else None
    settings = replace(settings, start_link=(link := PastedLink.parse(source)))
    asked = link.address if link else Address(source)
    start, policy = _admit(asked, settings.policy) if settings.is_shared else (asked, settings.policy)
    if predictions or asked.predictions:
        given = given_predictions(predictions) if predictions else linked_predictions(asked.predictions, Policy())
        start, policy = replace(start, predictions=predictions_text(given)), _admit_predictions(given, policy)

    def open_with(chosen: Layout) -> Dataset:
        return open_under(policy, replace(start, layout=chosen.text))

    try:
        dataset = open_with(layout) if layout else open_under(policy, start) if link else as_remembered(open_with)
    except UnclearEpisodesError:  # the page asks
        return Workspace(replace(settings, policy=policy, start=start))
    except SeveralDatasetsError as several:
        start = start if several.file.startswith("hf://") else Address(several.file)
        return Workspace(replace(settings, policy=policy, start=start, holds_several=True))
    episode, _ = linked_moment(source)
    workspace = Workspace(replace(settings, policy=policy, start=Address.of(dataset), start_episode=episode))
    workspace.datasets.add(dataset)
    return workspace


def add_columns(workspace: Workspace, paths: Sequence[str]) -> list[FileReport]:
    """Adds files of columns to the dataset that the server starts on. Raises DatasetError."""
    if not paths:
        return []
    if (start := workspace.settings.start) is None:
        raise DatasetError("--columns", "its rows describe a dataset, but none was given", "Add the SOURCE.")
    files = list(map(read_columns_file, paths))
    scan = workspace.scans.of(start, workspace.datasets.at(start))
    return [scan.add_columns(name, data) for name, data in files]


def given_urdf(option: str, *, is_shared: bool) -> Urdf:
    """Its meshes may lie in its folder; or, where that is a ROS package's `urdf` folder, anywhere in the package."""
    file = Path(os.path.abspath(os.path.expanduser(option)))
    if not file.is_file():
        raise DatasetError(f"--urdf {option}", "there is no such file", "Check the path.")
    folder = file.parents[1] if file.parent.name.lower() in ("urdf", "robots") else file.parent
    root = _root(str(folder), "urdf")
    place = f"root://{root.name}" if is_shared else root.path
    files = locate(place, None, Policy(restricted=is_shared, roots=(root,))).folder
    return read_urdf(Urdf(files, file.relative_to(folder).as_posix())).urdf


def read_roots(options: Sequence[str]) -> tuple[Root, ...]:
    """Each option is a folder, or NAME=FOLDER."""
    roots: dict[str, Root] = {}
    for option in options:
        named = None if os.path.isdir(option) else re.fullmatch(r"([\w.-]+)=(.+)", option)
        root = _root(os.path.abspath(os.path.expanduser(named[2] if named else option)), named and named[1])
        if not os.path.isdir(root.path):
            raise DatasetError(f"--root {option}", "there is no such folder", "Check the path.")
        if roots.setdefault(root.name, root) != root:
            raise DatasetError(f"--root {option}", f"two roots are named {root.name}", "Write one as NAME=FOLDER.")
    return tuple(roots.values())


def _root(path: str, name: str | None = None) -> Root:
    # A snapshot in the Hub's cache consists of links to its repository's blobs.
    snapshots = (folder for folder in Path(path).parents if folder.name == "snapshots")
    blobs = [str(folder.with_name("blobs")) for folder in snapshots if folder.parent.name.startswith("datasets--")]
    return Root(name or os.path.basename(path) or "files", path, tuple(blobs))


def _admit(asked: Address, policy: Policy) -> tuple[Address, Policy]:
    """Finds the dataset with the operator's rights, and lets visitors reach that and nothing around it."""
    own_name = None
    try:
        dataset = open_under(replace(policy, restricted=False), asked)
        start, own_name = Address.of(dataset), dataset.name
        # Several configs lie above the one that is open, and a file may stand for its unlistable folder.
        place = dataset.location if dataset.is_one_file else min(dataset.location, dataset.files.location, key=len)
    except UnclearEpisodesError as unclear:
        start, place = Address(unclear.file), unclear.file
    except SeveralDatasetsError as several:
        start, place = Address(asked.source if several.file.startswith("hf://") else several.file), several.file
    if not os.path.isabs(place) or is_sample(start.source):
        return start, replace(policy, allowed=(*policy.allowed, place))
    folder, file = os.path.split(place) if os.path.isfile(place) else (place, None)
    root = replace(_root(folder, _root_name(folder, own_name)), only_file=file)
    return start, _with_root(policy, root)


def _admit_predictions(given: Sequence[Predictions], policy: Policy) -> Policy:
    """Lets the visitors of a shared server reach the places that its operator has named."""
    for each in given if policy.restricted else ():
        if is_sample(each.location):  # Anyone may read these, so their folder need not become a root.
            continue
        with suppress(DatasetError):  # The pages say that a link's predictions are missing.
            located = each.locate()
            if not isinstance(located.folder, Folder):
                policy = replace(policy, allowed=(*policy.allowed, each.location))
            elif not policy.allows_path(os.path.realpath(each.location)):
                policy = _with_root(policy, replace(_root(located.folder.path, each.name), only_file=located.file))
    return policy


def _with_root(policy: Policy, root: Root) -> Policy:
    while any(other.name == root.name for other in policy.roots):
        root = replace(root, name=f"{root.name}_")
    return replace(policy, roots=(*policy.roots, root))


def _root_name(folder: str, own_name: str | None) -> str:
    """Returns the folder's name. If that is a version or a word such as `data`, its parents' names come first."""
    parts: list[str] = []
    for part in reversed(Path(folder).parts[1:]):
        parts.insert(0, part)
        if not FILLER_FOLDERS.fullmatch(part):
            break
    if len(parts) > 1 and own_name and own_name not in parts:  # an RLDS version lies in its config's folder
        parts.insert(0, own_name)
    return re.sub(r"[^\w.-]+", "_", "-".join(parts)) if len(parts) > 1 else "".join(parts)
