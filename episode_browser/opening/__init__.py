"""Opens any source that a link can name: a location, or the built-in sample."""

import os

from .. import loaders
from ..links import Address
from ..settings import SAMPLE_SOURCE


def open_dataset(
    source: str | os.PathLike[str], subset: str | None = None, split: str | None = None, revision: str | None = None
) -> loaders.Dataset:
    """Open a dataset, reading its metadata only. None picks the default. Raises DatasetError."""
    if source != SAMPLE_SOURCE:
        return loaders.open_dataset(source, subset, split, revision)
    from ..sample import sample_folder  # needs pandas, which is slow to import

    dataset = loaders.open_dataset(sample_folder(), subset, split, revision)
    dataset.location = SAMPLE_SOURCE
    return dataset


def open_under(policy: loaders.Policy, address: Address) -> loaders.Dataset:
    """As `open_dataset`, reaching only what the policy allows."""
    if address.source == SAMPLE_SOURCE:
        return open_dataset(address.source, address.subset, address.split, address.revision)
    return loaders.open_dataset(
        address.source, address.subset, address.split, address.revision, policy, address.version
    )
