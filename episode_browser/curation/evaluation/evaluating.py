"""Evaluates rollouts and predictions, for a program or the command."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...analysis.checks import Depth
from ...analysis.predictions import Summary, comparison_notes
from ...links import Address
from ...loaders.errors import DatasetError
from ...loaders.model import Dataset
from ...predictions import GivenPredictions, with_predictions
from ...results import ResultTable
from ..dataset import ReviewedDataset
from ..find import as_files, scanned_with_columns
from ..query import parsed_conditions
from ..stored import PathName
from .groups import distinct_names, tally
from .rates import rates_of


class Evaluation(dict[str, Any], ResultTable):
    """It has what `evaluate --json` prints. As a table, it has a row for each group."""

    title = "Success rates"

    @property
    def columns(self) -> list[str]:
        return ["name", "successes", "trials", "rate", "interval", "no_outcome"]

    def _rows(self) -> list[list[Any]]:
        return [[group[name] for name in self.columns] for group in self["groups"]]


def evaluate_dataset(
    dataset: Dataset | Sequence[Dataset],
    by: str | None = None,
    *,
    where: str | None = None,
    columns: PathName | Iterable[PathName] = (),
    predictions: GivenPredictions | None = None,
) -> Evaluation:
    """Returns the success rates and the errors of any predictions. Raises DatasetError.

    The episodes that meet `where`, which is SQL, are grouped `by` a column, or else by dataset.
    The files of `columns` are added to the table, and remembered. `predictions` is as for `open_dataset`.
    Files of predictions that are refused, and reasons why the rates may mislead, are also given as warnings.
    """
    datasets = [dataset] if isinstance(dataset, Dataset) else list(dataset)
    if not datasets or not all(isinstance(each, Dataset) for each in datasets):
        raise TypeError("Give what open_dataset returns, or a list of such datasets.")
    datasets = [with_predictions(each, predictions) for each in datasets]
    found = evaluate(datasets, by or "", where or "", as_files(columns), _scan_rows)
    for text in found["refused"] + found["warnings"]:
        warnings.warn(text, stacklevel=2)
    return found


def _scan_rows(reviewed: ReviewedDataset) -> None:
    for _ in reviewed.scanner.scan_all(Depth.ROWS):
        pass


def evaluate(
    datasets: Sequence[Dataset], by: str, where: str, files: Sequence[PathName], scan: Callable[[ReviewedDataset], None]
) -> Evaluation:
    parsed_conditions(where)  # The scan may take long.
    _refuse_what_is_unclear(datasets, files)
    sources, notes = [], []
    for name, dataset in zip(distinct_names(datasets), datasets, strict=True):
        # Whoever asks only for the errors in a few episodes has not asked to download all the others.
        skips_scan = dataset.files.is_remote and dataset.predictions and not (by or where or files)
        reviewed, unused = scanned_with_columns(dataset, files, (lambda _: None) if skips_scan else scan)
        sources.append(reviewed)
        notes += [f"{name}: {text}" if len(datasets) > 1 else text for text in unused]
    rates = rates_of(tally(sources, by, where)).as_json()
    results = sources[0].policies.current().by_name.values()
    summaries = [each for each in results if isinstance(each, Summary)]
    refused = [error for each in results for error in (each.refused if isinstance(each, Summary) else [each])]
    notes += rates["notes"] + comparison_notes(summaries)
    if summaries and where:
        notes.append("The condition picks the trials only. The errors are of all episodes that have predictions.")
    predictions = [each.as_json() for each in summaries]
    return Evaluation(rates, notes=notes, predictions=predictions, refused=list(map(str, refused)))


def same_episodes(one: Dataset, other: Dataset) -> bool:
    """Whether the two are one dataset, whatever has been attached to it."""
    addresses = {replace(Address.of(each), layout=None, predictions=None) for each in (one, other)}
    return len(addresses) == 1


def _refuse_what_is_unclear(datasets: Sequence[Dataset], files: Sequence[PathName]) -> None:
    if len(datasets) == 1:
        return
    cause = "with several datasets, it is not clear whose episodes are meant"
    if files:
        remedy = "Evaluate each dataset once with its own file. That is remembered, so then give them together."
        raise DatasetError("The file of columns", cause, remedy)
    if any(each.predictions for each in datasets):
        raise DatasetError("The predictions", cause, "Evaluate them with the one dataset that they are for.")
    for at, dataset in enumerate(datasets):
        if any(same_episodes(dataset, earlier) for earlier in datasets[:at]):
            raise DatasetError(dataset.location, "it is given twice, so its trials would count twice", "Give it once.")
