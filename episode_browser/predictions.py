"""Attaches policies' predictions to a dataset, as a link, a command or a program names them."""

import copy
import io
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .loaders.errors import DatasetError, error_summary
from .loaders.limits import POLICIES
from .loaders.model import Dataset
from .loaders.readers import PredictionFiles, Predictions, prediction_file_name
from .loaders.sources import MEMORY_SCHEME, InMemoryFiles, Located, Policy, locate
from .sample import is_sample, sample_predictions

Place: TypeAlias = str | os.PathLike[str]
ByEpisode: TypeAlias = Mapping[int, ArrayLike]
GivenPredictions: TypeAlias = Place | ByEpisode | Sequence[Place] | Mapping[str, Place | ByEpisode]

SEPARATOR = "|"
NAME = re.compile(r"[\w.+-]{1,40}")
NAMED = re.compile(rf"({NAME.pattern})=(.+)", re.DOTALL)
UNNAMED = "policy"
FILLER_FOLDERS = re.compile(r"(pred(iction)?s?|outputs?|results?|eval|\.*|.*\.npy)", re.IGNORECASE)
FORMS = "Give a folder, {episode: array}, or a dict with one of these for each policy's name."


def predictions_text(predictions: Sequence[Predictions]) -> str | None:
    """Returns what a link carries."""
    return SEPARATOR.join(f"{each.name}={each.location}" for each in predictions) or None


def linked_predictions(text: str | None, policy: Policy) -> tuple[Predictions, ...]:
    """A place that is missing or forbidden raises nothing here, since the link's frame must open without it."""
    return _located([_split(item) for item in (text or "").split(SEPARATOR) if item.strip()], policy)


def with_predictions(dataset: Dataset, given: GivenPredictions | None) -> Dataset:
    """Returns a copy of the dataset with these predictions, or itself if none are given. Raises DatasetError."""
    if given is None or (isinstance(given, Mapping | list | tuple) and not given):
        return dataset
    made = copy.copy(dataset)
    made.predictions = given_predictions(given)
    return made


def given_predictions(given: GivenPredictions) -> tuple[Predictions, ...]:
    """Raises DatasetError if a place is missing, or has no predictions."""
    found = _located(_pairs(given), Policy())
    require_files(found)
    return found


def require_files(predictions: Sequence[Predictions]) -> None:
    """Raises DatasetError if a place cannot be reached, or lists no file that is named after an episode."""
    for each in predictions:
        _ = PredictionFiles(each).listed


def first_predicted(dataset: Dataset) -> int | None:
    """Returns the first episode that has a file. Predictions are often saved only for the last, held-out ones."""
    for each in dataset.predictions:
        with suppress(DatasetError):  # The player says what is wrong with them.
            return next(filter(dataset.has_episode, PredictionFiles(each).listed or ()), None)
    return None


def _pairs(given: Any) -> list[tuple[str | None, Any]]:
    """Returns each policy's name, if it has one, with its place or its arrays."""
    if isinstance(given, Mapping):
        is_named = all(isinstance(key, str) for key in given)
        return list(given.items()) if is_named else [(None, given)]
    places = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(place, str | os.PathLike) for place in places):
        raise DatasetError("The predictions", "they do not say which episode they are for", FORMS)
    # A sweep names its folders after their settings, as in lr=0.1.
    return [
        (None, place) if isinstance(place, os.PathLike) or os.path.exists(place) else _split(place) for place in places
    ]


def _split(text: str) -> tuple[str | None, str]:
    named = NAMED.fullmatch(text.strip())
    return (named[1], named[2]) if named else (None, text)


def _located(pairs: Sequence[tuple[str | None, Any]], policy: Policy) -> tuple[Predictions, ...]:
    POLICIES.check(len(pairs), "The predictions", "their number")
    found: dict[str, Predictions] = {}
    for given_name, place in pairs:
        name = given_name or _name_for(place)
        if not NAME.fullmatch(name):
            remedy = "Use up to 40 letters, digits, dots, dashes and underscores."
            raise DatasetError("The predictions", f"{name[:80]!r} cannot be a policy's name", remedy)
        if column_name(name) in found:
            raise DatasetError("The predictions", f"two are named {name}", "Name them apart, as in early=FOLDER.")
        is_place = isinstance(place, str | os.PathLike)
        found[column_name(name)] = _at(name, place, policy) if is_place else _in_memory(name, place)
    return tuple(found.values())


def column_name(name: str) -> str:
    """Returns the name of the policy's column in the table of episodes, which SQL can use without quotes."""
    return "error_" + re.sub(r"\W", "_", name.lower())


def _name_for(place: Any) -> str:
    """Takes the last part of the place that says something, so that ckpt_10k/predictions is ckpt_10k."""
    parts = re.split(r"[/\\]", os.fspath(place)) if isinstance(place, str | os.PathLike) else []
    telling = next((part for part in reversed(parts) if not FILLER_FOLDERS.fullmatch(part)), "")
    return re.sub(r"[^\w.+-]+", "_", telling)[-40:].strip("_") or UNNAMED


def _at(name: str, place: Place, policy: Policy) -> Predictions:
    if isinstance(place, str) and is_sample(place):  # The link's frame does not wait for the policy to be fitted.
        return Predictions(name, place, lambda: Located(sample_predictions(place.strip())))
    find = partial(_locate, place, policy)
    try:
        located = find()
    except DatasetError:
        return Predictions(name, os.fspath(place), find)
    return Predictions(name, _location(located), lambda: located)


def _locate(place: Place, policy: Policy) -> Located:
    if os.fspath(place).startswith(MEMORY_SCHEME):
        raise DatasetError("The link's predictions", "they were arrays in another program", "Save them as files.")
    located = locate(place, None, policy)
    if SEPARATOR in _location(located):
        raise DatasetError(_location(located), f"a link cannot carry the {SEPARATOR} in this name", "Rename it.")
    return located


def _location(located: Located) -> str:
    return "/".join(filter(None, [located.folder.exact_location, located.file]))


def _in_memory(name: str, arrays: Any) -> Predictions:
    """The arrays are copied as files, so that they are read and refused just as those on a disk are."""
    subject = f"The predictions {name}"
    if not isinstance(arrays, Mapping) or not all(isinstance(key, Integral) and int(key) >= 0 for key in arrays):
        raise DatasetError(subject, "they do not say which episode they are for", FORMS)
    files = {}
    for episode, values in arrays.items():
        file = io.BytesIO()
        try:
            np.save(file, np.asarray(values), allow_pickle=False)
        except (RuntimeError, TypeError, ValueError) as error:
            cause = f"those of episode {episode} are no array of numbers ({error_summary(error)})"
            raise DatasetError(subject, cause, "Give a NumPy array of steps × horizon × dimensions.") from error
        files[prediction_file_name(int(episode))] = file.getvalue()
    held = InMemoryFiles(files)
    return Predictions(name, held.location, partial(Located, held))
