"""What a dataset's metadata says, for `episode-browser info` and the sidebar."""

import re
from typing import Any

from .formatting import duration, shape_text
from .loaders.errors import DatasetError, counted
from .loaders.model import Dataset, Field
from .sample import SAMPLES
from .unused import Listed, find_unused, unused_specs

FILLER_FOLDERS = re.compile(r"datasets?|data|snapshots|[0-9a-f]{40}|\d+(\.\d+)+")
FIELD_KEYS = ("name", "kind", "dtype", "shape", "labels", "description", "role")


def declared_as(field: Field) -> tuple[str, str]:
    """Returns its type and shape, and its description and names."""
    about = "\n".join(filter(None, [field.description, ", ".join(field.labels or ())]))
    return f"{field.dtype}, {shape_text(field.shape)}", about


def dataset_name(dataset: Dataset) -> str:
    """Returns the dataset's own name, or else the last part of its location that says something."""
    location = dataset.location
    if dataset.name:
        return dataset.name
    if location in SAMPLES:
        return SAMPLES[location].title
    parts = list(filter(None, re.split(r"[/\\]", re.sub(r"^\w+://", "", location)))) or [location]
    telling = (part for part in reversed(parts) if not FILLER_FOLDERS.fullmatch(part))
    name = next(telling, parts[0]).encode(errors="replace").decode()  # A folder's name need not be UTF-8.
    return name.removeprefix("datasets--").replace("--", "/", 1) if "datasets--" in location else name


def file_stem(dataset: Dataset) -> str:
    """Returns what the names of saved files begin with."""
    name = dataset_name(dataset)
    if dataset.is_one_file:  # many are called demo.hdf5
        name = "-".join(re.split(r"[/\\]", dataset.location.rpartition(".")[0])[-2:])
    parts = name, dataset.linked_subset, dataset.split
    return re.sub(r"[^\w.-]+", "_", "-".join(filter(None, parts))).strip("._-")[:120] or "dataset"


def format_name(dataset: Dataset) -> str:
    return f"{dataset.title} {dataset.version or ''}".strip()


def headline(dataset: Dataset) -> list[str]:
    kind = format_name(dataset) + (f" · {dataset.fps:g} fps" if dataset.fps else "")
    size = counted(len(dataset), dataset.unit)
    if dataset.total_steps and dataset.fps:
        size += f" · {duration(dataset.total_steps / dataset.fps)}"
    # With several there is a picker; the only one would otherwise go unnamed.
    only = [
        name for name, among in ((dataset.subset, dataset.subsets), (dataset.split, dataset.splits)) if len(among) == 1
    ]
    return list(filter(None, [kind, " · ".join(filter(None, only)), size]))


def summarise(dataset: Dataset, unused: Listed | None = None) -> dict[str, Any]:
    """Returns the output of `info --json`. Its keys are a public contract."""
    unused = unused or find_unused(dataset)
    warnings = dataset.warnings + dataset.files.remarks()
    try:
        dataset.declared_statistics()
    except DatasetError as error:
        warnings.append(str(error))
    return {
        "source": dataset.location,
        "revision": dataset.revision,
        "format": dataset.format,
        "version": dataset.version,
        "episodes": len(dataset),
        "steps": dataset.total_steps,
        "fps": dataset.fps,
        "subset": dataset.subset,
        "split": dataset.split,
        "subsets": dataset.subsets,
        "splits": dataset.splits,
        "tasks": dataset.tasks,
        "fields": [{key: getattr(field, key) for key in FIELD_KEYS} for field in dataset.schema],
        "unused": unused_specs(unused.files),
        "notes": dataset.notes + ([f"{unused.caveat} --unused looks in all."] if unused.caveat else []),
        "warnings": warnings,
    }
