"""A dataset's reviews outside a running server: for the command, and for programs."""

import warnings
from collections import deque
from dataclasses import replace

from ..analysis.scan import Scanner
from ..links import USUAL_APP
from ..loaders.model import Dataset
from ..results import ReviewsByEpisode, link_to
from .reviews import Catalogue, Ledger, keep_list
from .reviews.recognising import confirm

SETTLE = "Settle that on the Reviews tab of the Dataset page."


def ledger_over(scanner: Scanner) -> Ledger:
    return Ledger(Catalogue(scanner.dataset, scanner.results, scanner.scan_one))


def open_ledger(dataset: Dataset) -> Ledger:
    """With every review matched to its episode, however many have to be read for that."""
    scanner = Scanner(dataset)
    for frames in True, False:
        deque(scanner.restore(frames=frames), maxlen=0)
    ledger = ledger_over(scanner)
    confirm(ledger, len(dataset))
    return ledger


def read_reviews(dataset: Dataset, *, app: str = USUAL_APP) -> ReviewsByEpisode:
    """The stored reviews, by episode number. Warns if some cannot be matched to an episode. Raises DatasetError."""
    chosen = keep_list(open_ledger(dataset))
    if chosen.warning:
        warnings.warn(f"{chosen.warning} {SETTLE}", stacklevel=2)
    reviews = sorted(chosen.reviews.by_episode.items())
    return ReviewsByEpisode({at: replace(each, link=link_to(dataset, app, at)) for at, each in reviews})
