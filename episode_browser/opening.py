"""Opens any source: a location, a built-in sample, or data in memory."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from .layouts import GivenLayout, as_remembered, given_layout, linked_layout
from .links import Address
from .loaders import formats
from .loaders.errors import DatasetError
from .loaders.model import Dataset, Layout
from .loaders.sources import Policy
from .predictions import GivenPredictions, linked_predictions, with_predictions
from .sample import is_sample, sample_folder

READ_ANEW = "If release 0.2.0 made this link, it meant another frame: these files are now divided into other steps."

_log = logging.getLogger(__name__)


def open_dataset(
    source: object,
    subset: str | None = None,
    split: str | None = None,
    revision: str | None = None,
    layout: GivenLayout | None = None,
    predictions: GivenPredictions | None = None,
) -> Dataset:
    """Open a dataset, reading its metadata only. Raises DatasetError.

    `source` is a location, a dict of arrays, a list of such dicts, or a `datasets.Dataset` or `DatasetDict`.
    None picks the default subset and split, and the layout that was last chosen in the app.
    `predictions` is a folder or `{episode: array}`, or a dict with one of these for each policy's name.
    """
    open_with = partial(_open, source, Address("", subset, split, revision), Policy())
    dataset = as_remembered(open_with) if layout is None else open_with(given_layout(layout))
    return with_predictions(dataset, predictions)


def open_under(policy: Policy, address: Address) -> Dataset:
    """Opens just what the address says, and reaches only what the policy allows."""
    dataset = _open(address.source, address, policy, linked_layout(address.layout))
    dataset.predictions = linked_predictions(address.predictions, policy)
    return dataset


def earlier_address(dataset: Dataset, episode_id: int, open_at: Callable[[Address], Dataset]) -> Address | None:
    """Returns where a link of release 0.2.0 to this episode should lead, if that is to other steps than these."""
    if not dataset.inference.earlier:
        return None
    with suppress(DatasetError):
        layout = Layout.of(dataset.layout.as_json | dataset.inference.earlier)
        earlier = open_at(replace(Address.of(dataset), layout=layout.text))
        then, now = earlier.episode(episode_id), dataset.has_episode(episode_id) and dataset.episode(episode_id)
        if not now or (len(then), then.digest) != (len(now), now.digest):
            return Address.of(earlier)
    return None


def _open(source: object, address: Address, policy: Policy, layout: Layout) -> Dataset:
    sample = source.strip() if isinstance(source, str) and is_sample(source) else None
    if sample:
        source, policy = sample_folder(sample), Policy()
    dataset = formats.open_dataset(
        source, address.subset, address.split, address.revision, policy, address.version, layout
    )
    if sample:
        dataset.location = sample
    _log.info("Opened %s as %s, with %d episodes", dataset.location, dataset.format, len(dataset))
    return dataset
