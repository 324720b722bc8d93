"""Opens the episodes of a folder with all their files."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from ...errors import DatasetError
from ...model.dataset import Dataset
from ...model.layout import Layout
from ...readers.steps import LazySteps
from ...sources import Pinned, Source
from ..choice import Choice
from ..generic.containers import Container
from ..generic.dataset import GenericDataset
from ..generic.listing import FILES
from .choosing import find_recordings
from .companions import Companions
from .containers import open_member
from .dataset import FOLDERS, FolderDataset
from .glance import Glance
from .matching import Owner
from .members import Member, members_of
from .names import file_kind
from .ownership import Members
from .tree import Surveyor

TITLE = "Folders of files"
KINDS = "videos, numbered pictures, .npy and JSON files"


def layout_of_main(layout: Layout) -> Layout:
    return replace(layout, episodes=FILES) if layout.episodes == FOLDERS else layout


def open_recordings(surveyor: Surveyor, choice: Choice) -> Dataset | None:
    """Returns None if the folder's files are to be opened by themselves first, or it holds no recordings."""
    files, layout = surveyor.files, layout_of_main(choice.layout)
    if (found := find_recordings(surveyor, replace(choice, layout=layout))) is None:
        return None
    companions = Companions(surveyor, found.paths, {}, surveyor.glance(found.main))
    members = Members(
        companions, LazySteps(len(found.paths), lambda at: (found.paths[at], None)), found.main, found.members
    )
    used = {*found.used, *(path for own in found.members.values() for each in own for path in each.paths)}
    if found.members:
        companions.share_nothing()
    companions.leave_out(used.__contains__)

    def open_main(source: Source, path: str) -> Container:
        assert isinstance(source, Pinned)
        main, _ = members.of(source, (path, None))
        return next(iter(open_member(source, main).containers.values()))

    main = GenericDataset(files, found.paths, open_main, layout, found.name)
    main.title, main.layout, main.file_patterns = TITLE, layout, found.patterns
    if found.main.is_sequence:  # Read one by one, these files have other steps, and so must have other reviews.
        main.reviews_subset, main.file_patterns = f"{found.name}, a step each", []
    main.subsets, main.subset = sorted(found.subsets), next(iter(found.subsets), None)
    main.splits, main.split = found.splits, found.split
    main.notes += found.notes
    if len(main) != len(found.paths):  # Some main files hold several episodes.
        if found.paths[0].endswith("/") and found.main.kind in ("table", "arrays"):
            return None
        members = _members_of(main, surveyor, found.main)
    return FolderDataset(main, members, choice.layout)


def with_companions(main: Dataset, surveyor: Surveyor, layout: Layout, datasets: Collection[str] = ()) -> Dataset:
    """Joins the episodes of files that were opened by themselves with what lies beside them.

    `datasets` are files that each hold demonstrations of their own, and may include the main one. They are not looked
    into, since on a server that would take a request for every episode of every file.
    """
    paths = main.listed_files() or ()
    if len(set(paths)) < len(paths) and any(path and "/" in path for path in paths):
        surveyor = surveyor.without_episode_folders()
    members = _members_of(main, surveyor, None, datasets)
    main.layout = layout_of_main(layout)
    dataset = FolderDataset(main, members, layout)
    if dataset.uses_other_files or members.companions.shared:
        if dataset.is_one_file or main.location != main.files.location:
            dataset.location, dataset.is_one_file = main.files.location, False
        return dataset
    if main.is_one_file:  # A link to the file must give just the same.
        main.unused = dataset.list_unused()
        return main
    return dataset


def notes_on_cameras_beside(folder: Source | None) -> list[str]:
    """Returns a note for a file or store that was opened by itself, if videos lie in this, its folder."""
    with suppress(DatasetError):
        for name, is_folder in folder.entries() if folder and not folder.is_remote else ():
            if name.lower() in ("video", "videos") if is_folder else file_kind(name) == "video":
                return [f"{name}{'/' * is_folder} lies beside it, and is not read. Open their folder to join them."]
    return []


def _members_of(main: Dataset, surveyor: Surveyor, example: Member | None, datasets: Collection[str] = ()) -> Members:
    paths = [path or "" for path in main.listed_files() or ()]
    counts, stores, owners = Counter(paths), defaultdict[str, list[int]](list), list[Owner]()
    if paths[0] in datasets:
        glance = Glance(moves=True, acts=True, is_store=True)
    else:
        glance = surveyor.glance(example or members_of({paths[0]: paths[0]})[0])
    for path, number in zip(paths, main.episode_ids, strict=True):
        if is_store := counts[path] > 1 or (glance.is_store and len(counts) == 1):
            is_own = len(counts) == 1 or main.episode_ids != list(range(len(main)))
            stores[path].append(number if is_own else len(stores[path]))
        owners.append((path, stores[path][-1] if is_store else None))
    return Members(Companions(surveyor, list(counts), stores, glance, datasets), owners, example)
