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
    "Verdict",
    "check_dataset",
    "evaluate_dataset",
    "export_dataset",
    "find_episodes",
    "measure_dataset",
    "open_dataset",
    "read_reviews",
    "show",
    "suggest_reviews",
    "watch_dataset",
]
_MODULES = {
    "Camera": ".loaders.readers",
    "Dataset": ".loaders.model",
    "DatasetError": ".loaders.errors",
    "Episode": ".loaders.model",
    "Finding": ".analysis.checks",
    "Review": ".curation.reviews",
    "Signal": ".loaders.model",
    "Verdict": ".analysis.watch",
    "check_dataset": ".curation.checking",
    "evaluate_dataset": ".curation.evaluation",
    "export_dataset": ".export.dataset",
    "find_episodes": ".curation.find",
    "measure_dataset": ".curation.checking",
    "open_dataset": ".opening",
    "read_reviews": ".curation.stored",
    "show": ".notebook",
    "suggest_reviews": ".curation.suggestions.listing",
    "watch_dataset": ".analysis.watch",
}

if TYPE_CHECKING:
    from .analysis.checks import Finding
    from .analysis.watch import Verdict, watch_dataset
    from .curation.checking import check_dataset, measure_dataset
    from .curation.evaluation import evaluate_dataset
    from .curation.find import find_episodes
    from .curation.reviews import Review
    from .curation.stored import read_reviews
    from .curation.suggestions.listing import suggest_reviews
    from .export.dataset import export_dataset
    from .loaders.errors import DatasetError
    from .loaders.model import Dataset, Episode, Signal
    from .loaders.readers import Camera
    from .notebook import show
    from .opening import open_dataset
else:
    # Imported on first use, so that __main__.py can prepare the process before NumPy loads.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
