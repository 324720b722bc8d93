"""Opens a dataset's own columns as a fresh process would."""

from episode_browser import open_dataset
from episode_browser.curation.columns import own_columns_of
from episode_browser.curation.dataset import ReviewedDataset


def opened(source, *, scan=False, **choice):
    reviewed = ReviewedDataset(open_dataset(source, **choice))
    for position in range(len(reviewed.dataset) if scan else 0):
        reviewed.scanner.scan_one(position)
    return reviewed


def own_of(source, **options):
    return own_columns_of(opened(source, **options))


def values(own):
    return {name: column.to_pylist() for name, column in own.current().columns.items()}
