"""Open recorded robot and game episodes, whatever their format."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Camera",
    "Dataset",
    "DatasetError",
    "Episode",
    "Review",
    "Signal",
    "export_dataset",
    "open_dataset",
    "read_reviews",
]
_HOMES = {
    "Review": ".reviews",
    "export_dataset": ".workspace.exporting",
    "open_dataset": ".opening",
    "read_reviews": ".workspace.reviews",
}

if TYPE_CHECKING:
    from .loaders import Camera, Dataset, DatasetError, Episode, Signal
    from .opening import open_dataset
    from .reviews import Review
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
