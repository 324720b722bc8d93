"""Open recorded robot and game episodes, whatever their format."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Camera",
    "Dataset",
    "DatasetError",
    "Episode",
    "Finding",
    "Review",
    "Signal",
    "check_dataset",
    "export_dataset",
    "measure_dataset",
    "open_dataset",
    "read_reviews",
    "show",
]
_HOMES = {
    "Finding": ".checks",
    "Review": ".reviews",
    "check_dataset": ".workspace.checking",
    "export_dataset": ".workspace.exporting",
    "measure_dataset": ".workspace.checking",
    "show": ".notebook",
    "open_dataset": ".opening",
    "read_reviews": ".workspace.reviews",
}

if TYPE_CHECKING:
    from .checks import Finding
    from .loaders import Camera, Dataset, DatasetError, Episode, Signal
    from .notebook import show
    from .opening import open_dataset
    from .reviews import Review
    from .workspace.checking import check_dataset, measure_dataset
    from .workspace.exporting import export_dataset
    from .workspace.reviews import read_reviews
else:
    # Imported on first use, so that __main__.py can prepare the process before NumPy loads.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, ".loaders"), __name__), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
