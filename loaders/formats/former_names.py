"""Module names that the manual once offered to the authors of formats. They go on working."""

import sys
from types import ModuleType

from ..errors import FaultKind, ReadWarning
from ..readers import frames, hdf5, json_files, tables
from . import choice
from .arrays import assembly

MODULES = {
    "arrays": assembly,
    "choice": choice,
    "frames": frames,
    "hdf5": hdf5,
    "json_files": json_files,
    "tables": tables,
}


def Flaw(text: str, kind: FaultKind = "unreadable", step: int | None = None) -> ReadWarning:  # noqa: N802 (it was a class)
    return ReadWarning(text, kind, step)


def offer_former_names(package: ModuleType) -> None:
    for name, module in MODULES.items():
        sys.modules[f"{package.__name__}.{name}"] = module
        setattr(package, name, module)
