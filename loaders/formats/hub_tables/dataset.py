"""Opens one subset and split of a table, and hands it to the format that its columns name."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ... import limits
from ...errors import DatasetError, ReadWarning, UnknownChoiceError, counted
from ...model.dataset import UNNAMED, Dataset, named_part
from ...sources import Pinned, Source, natural_order
from ..choice import Choice, choose
from .layout import SUFFIXES, Layout, read_layout, splits_holding
from .shards import Shards

DEFAULTS_TRIED = 8
GAPS_NAMED = 3
UNLISTABLE = "Its folders cannot be listed, so give the address of one of them."


@dataclass(frozen=True)
class Table:
    files: Pinned
    shards: Shards
    layout: Layout
    subset: str
    split: str
    splits: list[str]
    choice: Choice

    def describe(self, dataset: Dataset) -> None:
        """Sets the dataset's subsets and splits, and which of them it is."""
        dataset.subsets, dataset.splits = _offered(self.layout.subsets), _offered(self.splits)
        if not self.layout.has_own_order:
            dataset.subsets.sort(key=natural_order)
            dataset.splits.sort(key=natural_order)
        dataset.subset = (self.subset or UNNAMED) if dataset.subsets else None
        dataset.split = (self.split or UNNAMED) if dataset.splits else None
        dataset.read_warnings += self.layout.warnings
        if not self.files.can_list and self.shards.files[0].path.endswith(".parquet"):
            dataset.location = self.shards.files[0].name  # the folder alone would not lead to it again
        if self.split.startswith("partial-"):
            text = "The Hub converted only the start of this split. Open the main branch for all of it."
            dataset.read_warnings.append(ReadWarning(text))


class TableDataset(Dataset):
    def __init__(self, table: Table) -> None:
        super().__init__(table.files)
        self.files, self.shards = table.files, table.shards
        table.describe(self)
        self.metadata = {"rows": len(self.shards), "files": [file.path for file in self.shards.files]}
        self.gaps = list(self.shards.gaps)

    @property
    def names(self) -> list[str]:
        """Returns the names that might be the game's: the subset's, the split's and the folder's."""
        subset = (self.subset or "").rpartition("/")[2]
        folder = self.files.location.replace("\\", "/").rpartition("/")[2]
        return [name for name in (subset, self.split, folder) if name]

    def _number_episodes(self, count: int) -> None:
        if not count:
            problem = next((gap.problem for gap in self.gaps), "Choose another subset or split.")
            raise DatasetError(self.shards.files[0].name, "the split is empty: it has no episodes", problem)
        limits.EPISODES.check(count, self.location, "the split")
        self.episode_ids = list(range(count))
        self.read_warnings += [ReadWarning(gap.problem, "unreadable") for gap in self.gaps[:GAPS_NAMED]]
        if self.gaps[GAPS_NAMED:]:
            text = f"Also missing or unreadable: {counted(len(self.gaps) - GAPS_NAMED, 'more file')}."
            self.read_warnings.append(ReadWarning(text))

    def _files_at(self, rows: Sequence[int]) -> list[str]:
        return [self.shards.locate(row)[0].path for row in rows]

    def _renumbering(self, row: int) -> list[ReadWarning]:
        """Warns, for an episode that starts at `row`, if rows before it are lost."""
        lost = [gap for gap in self.gaps if gap.row <= row]
        text = "Rows before this episode are lost, so the whole dataset may number it differently."
        return [ReadWarning(f"{text} {gap.problem}") for gap in lost[:1]]


def open_table(source: Source, choice: Choice, as_dataset: Callable[[Table], Dataset]) -> Dataset:
    source = Pinned(source)
    layout = read_layout(source)
    if not layout.subsets:
        remedy = "Download its data files too." if source.can_list else UNLISTABLE
        problem = " ".join(map(str, layout.warnings)) or remedy
        cause = "this Hub dataset has no parquet, Arrow, CSV or JSON Lines files here"
        raise DatasetError(source.location, cause, problem)
    if choice.subset is not None:
        subset = choose(source.location, "subset", choice.subset, _offered(layout.subsets))
        return _open_subset(source, layout, named_part(subset) or "", choice, as_dataset)
    hinted = [name for name in layout.subsets if choice.inside and layout.holds(name, choice.inside)]
    if choice.inside and not hinted and (choice.inside.endswith(SUFFIXES) or not source.exists(choice.inside)):
        remedy = f"Open {source.location} to choose one."
        raise DatasetError(source.name(choice.inside), "no subset of the dataset has data here", remedy)
    if len(hinted) == 1:
        return _open_subset(source, layout, hinted[0], choice, as_dataset)
    # The default is the first subset that is here and holds episodes.
    errors: list[DatasetError] = []
    for name in sorted(hinted or layout.subsets, key=lambda name: name != (layout.default or "")):
        files = layout.files(name) if len(errors) < DEFAULTS_TRIED else {}
        if files and (choice.split is None or choice.split in _offered(files)):
            try:
                return _open_subset(source, layout, name, choice, as_dataset)
            except DatasetError as error:
                errors.append(error)
    if errors:
        raise errors[0]
    splits = dict.fromkeys(split for name in layout.subsets for split in layout.files(name) if split)
    raise UnknownChoiceError(source.location, "split", choice.split or "", list(splits))


def _open_subset(
    source: Pinned, layout: Layout, subset: str, choice: Choice, as_dataset: Callable[[Table], Dataset]
) -> Dataset:
    files = layout.files(subset) or layout.guess_files(subset)
    if not files and not source.can_list:
        cause = f"the files of the subset {subset} cannot be found by their names, and the server lists no folders"
        raise DatasetError(source.location, cause, "Give the address of one of its files.")
    if not files:
        cause = f"no file of the subset {subset} is here"
        raise DatasetError(source.location, cause, "Download them, or choose another.")
    hinted = [name or UNNAMED for name in splits_holding(files, choice.inside)]
    preferred = [*hinted, "train", UNNAMED] if len(hinted) == 1 else ["train", UNNAMED]
    split = named_part(choose(source.location, "split", choice.split, _offered(files), *preferred)) or ""
    return as_dataset(Table(source, Shards(source, files[split]), layout, subset, split, list(files), choice))


def _offered(names: Collection[str]) -> list[str]:
    """Files that name no subset or split need a name to be chosen by, where others have one."""
    return [name or UNNAMED for name in names] if any(names) else []
