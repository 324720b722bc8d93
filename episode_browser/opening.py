"""Opens any source: a location, the built-in sample, or data in memory."""

import logging
from functools import partial

from .layouts import GivenLayout, as_remembered, given_layout, linked_layout
from .links import Address
from .loaders import formats
from .loaders.model import Dataset, Layout
from .loaders.sources import Policy
from .settings import SAMPLE_SOURCE

_log = logging.getLogger(__name__)


def open_dataset(
    source: object,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
    layout: GivenLayout | None = None,
) -> Dataset:
    """Open a dataset, reading its metadata only. Raises DatasetError.

    `source` is a location, a dict of arrays, a list of such dicts, or a `datasets.Dataset` or `DatasetDict`.
    None picks the default subset and split, and the layout that was last chosen in the app.
    """
    open_with = partial(_open, source, Address("", subset, split, revision), Policy())
    return as_remembered(open_with) if layout is None else open_with(given_layout(layout))


def open_under(policy: Policy, address: Address) -> Dataset:
    """Opens just what the address says, and reaches only what the policy allows."""
    return _open(address.source, address, policy, linked_layout(address.layout))


def _open(source: object, address: Address, policy: Policy, layout: Layout) -> Dataset:
    if is_sample := isinstance(source, str) and source == SAMPLE_SOURCE:
        from .sample import sample_folder  # needs pandas, which is slow to import

        source, policy = sample_folder(), Policy()
    dataset = formats.open_dataset(
        source, address.subset, address.split, address.revision, policy, address.version, layout
    )
    if is_sample:
        dataset.location = SAMPLE_SOURCE
    _log.info("Opened %s as %s, with %d episodes", dataset.location, dataset.format, len(dataset))
    return dataset
