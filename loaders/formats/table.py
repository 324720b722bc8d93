"""The formats that can be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial

from ..errors import error_summary
from ..model.dataset import Dataset
from ..readers.tables.opening import TEXT_SUFFIXES
from ..sources import Source
from . import generic, hdf5, hub_tables, lerobot, logs, minari, rlds
from .atari.gia import dataset as gia
from .atari.jat import JatDataset
from .atari.vlm.dataset import AtariVlmDataset
from .choice import Choice

ENTRY_POINT = "episode_browser.formats"
DESCRIPTIONS = (".json", ".md", ".txt", ".yaml", ".yml", "license")
RECORDINGS = (
    *hub_tables.SUFFIXES,
    *hdf5.SUFFIXES,
    ".mcap",
    ".bag",
    ".db3",
    ".npz",
    ".zarr",
    ".zip",
    ".csv",
    ".pkl",
    ".rrd",
)


@dataclass(frozen=True)
class Format:
    layout: str | None
    """A message describes the format in these words to someone whose folder was not recognised."""
    recognises: Callable[[Source], bool]
    open: Callable[[Source, Choice], Dataset]
    marks: tuple[str, ...] = ()
    """`recognises` looks for these files, so a server can be asked about them all at once."""
    suffixes: tuple[str, ...] = ()
    """Files with these suffixes can be a part of this format, although they could also be a dataset by themselves."""

    has_part: Callable[[Source, str], bool] | None = None
    """This tells whether a path within a dataset's folder belongs to the dataset. Without it, `suffixes` decides."""

    def may_hold(self, folder: Source, inside: str) -> bool:
        """Asking for a recording must not open another dataset that happens to lie beside or above it."""
        name = inside.lower()
        if not inside or name.endswith(DESCRIPTIONS) or name.startswith("."):
            return True
        if self.has_part:
            return self.has_part(folder, inside)
        return name.endswith(self.suffixes) or not name.endswith(RECORDINGS)


@dataclass(frozen=True)
class BareFiles:
    kinds: str
    open: Callable[[Source, Choice], Dataset]
    suffixes: tuple[str, ...]
    files: Callable[[Source], list[str]]
    """Lists all that opening a folder would offer, in any of its subsets."""
    own_test: Callable[[Source, str | None], bool] | None = None
    """Replaces the test that `fits` makes by `suffixes` and `files`."""

    def fits(self, folder: Source, file: str | None) -> bool:
        """Returns whether the folder, or the file that was asked for in it, can be opened as this kind."""
        if self.own_test:
            return self.own_test(folder, file)
        return (not file or file.lower().endswith(self.suffixes)) and bool(self.files(folder))


def _has_suffix(*suffixes: str) -> Callable[[Source, str], bool]:
    """Returns a test of files by their suffix, for formats whose files may lie in any folder."""
    return lambda folder, inside: inside.lower().endswith(suffixes) or not folder.exists(inside)


def _table_dataset(table: hub_tables.Table) -> Dataset:
    """Opens a table as the format that its columns show."""
    columns = set(table.shards.schema.names)
    if columns >= set(gia.COLUMNS):
        return gia.GiaDataset(table)
    if columns >= {"images", "problem", "answers", "action", "last_action", "reward"}:
        return AtariVlmDataset(table)
    if "rewards" in columns and columns & {"discrete_actions", "continuous_actions"}:
        return JatDataset(table)
    return generic.open_hub_table(table)


_open_table = partial(hub_tables.open_table, as_dataset=_table_dataset)
FORMATS = [
    Format(
        "LeRobot (meta/info.json)", lerobot.recognises, lerobot.LeRobotDataset, lerobot.MARKS, has_part=lerobot.has_part
    ),
    Format(
        "RLDS (dataset_info.json and features.json)",
        rlds.recognises,
        rlds.RldsDataset,
        rlds.MARKS,
        has_part=rlds.has_part,
    ),
    Format(None, rlds.is_pickle_mirror, rlds.refuse_pickle_mirror),
    Format(
        "Minari (data/metadata.json)",
        minari.recognises,
        minari.MinariDataset,
        minari.MARKS,
        has_part=minari.has_part,
    ),
    Format(
        "ALOHA, robomimic, LIBERO or D4RL (HDF5 files)",
        hdf5.recognises,
        hdf5.open_files,
        hdf5.MARKS,
        has_part=_has_suffix(*hdf5.SUFFIXES),
    ),
    Format(
        "Hub tables, such as GIA, Atari VLM or JAT",
        hub_tables.has_layout,
        _open_table,
        hub_tables.MARKS,
        has_part=_has_suffix(*hub_tables.SUFFIXES),
    ),
]
PARQUET = BareFiles("parquet or Arrow files", _open_table, hub_tables.SUFFIXES, hub_tables.table_files)
HDF5 = BareFiles("other HDF5 files", hdf5.open_files, hdf5.SUFFIXES, hdf5.hdf5_files)
LOGS = BareFiles("MCAP files and ROS bags", logs.open_logs, logs.SUFFIXES, logs.log_files, logs.has_logs)
ARRAYS = BareFiles(
    "Zarr and .npz", generic.open_arrays, (*generic.ARRAY_SUFFIXES, ".zarr"), generic.array_files, generic.has_arrays
)
TABLES = BareFiles(
    "CSV and JSON Lines", generic.open_tables, generic.TABLE_SUFFIXES, generic.table_files, generic.has_tables
)
# Such files alone prove little, since other formats have them too, so they are considered last.
BARE_FILES = [PARQUET, HDF5, LOGS, ARRAYS, TABLES]
BARE_SUFFIXES = (*hub_tables.SUFFIXES, *hdf5.SUFFIXES, *logs.LOG_SUFFIXES, *generic.ARRAY_SUFFIXES, *TEXT_SUFFIXES)


def kind_of(name: str) -> BareFiles | None:
    lower = name.lower()
    return next((kind for kind in BARE_FILES if lower.endswith(kind.suffixes)), None)


def marks_of(formats: Iterable[Format]) -> list[str]:
    return [mark for known in formats for mark in known.marks]


@cache
def installed_formats() -> tuple[list[Format], list[str]]:
    """Returns the formats that other packages register, and why any of them cannot be used.

    Finding them takes as long as opening a dataset, so it is done only where no format of ours fits.
    """
    from importlib.metadata import entry_points

    formats, problems = [], []
    for entry in sorted(entry_points(group=ENTRY_POINT), key=lambda entry: entry.name):
        try:
            if not isinstance(found := entry.load(), Format):
                raise TypeError(f"{entry.value} is not a Format")
            formats.append(found)
        except Exception as error:  # noqa: BLE001 (another package's fault must not cost the other formats)
            problems.append(
                f"The installed format {entry.name} cannot be used ({type(error).__name__}: {error_summary(error)})."
            )
    return formats, problems
