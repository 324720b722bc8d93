"""An episode's predictions, as the player gets them."""

import json
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from ..analysis.predictions import EpisodeErrors, Evaluator
from ..analysis.predictions.forms import SENTENCES
from ..loaders.errors import DatasetError
from ..loaders.model import Episode
from .values import numbers

ALIGNMENT = 4  # A Float32Array can begin only at such a multiple.


@dataclass(frozen=True)
class Predicted:
    """What one policy has for one episode. With neither errors nor a problem, it has no file for the episode."""

    name: str
    errors: EpisodeErrors | None = None
    problem: str | None = None


class ChunksSpec(TypedDict):
    signal: str
    columns: list[int]
    horizon: int
    steps: list[int]
    errors: list[float | None]
    repeating: list[float | None]
    worst: list[int]
    isChoice: bool
    warning: str | None


class PolicySpec(TypedDict):
    name: str
    problem: str | None
    chunks: ChunksSpec | None


def predicted_in(episode: Episode, evaluators: Iterable[Evaluator]) -> list[Predicted]:
    """One policy's failure hides no other."""
    found = []
    for each in evaluators:
        try:
            found.append(Predicted(each.name, each.of_episode(episode)))
        except DatasetError as error:
            found.append(Predicted(each.name, problem=str(error)))
    return found


def packed(policies: Iterable[Predicted], steps: range, cleaned: Callable[[str], str] = str) -> bytes:
    """Returns the length of a JSON list, the list, and each policy's chunks as float32.

    It has only the chunks that were predicted at these steps. `cleaned` is applied to each problem.
    """
    specs, blocks = list[PolicySpec](), []
    for each in policies:
        specs.append({"name": each.name, "problem": each.problem and cleaned(each.problem), "chunks": None})
        if errors := each.errors:
            chunks = errors.chunks
            rows = slice(*np.searchsorted(chunks.steps, [steps.start, steps.stop]))
            specs[-1]["chunks"] = {
                "signal": chunks.signal,
                "columns": chunks.columns,
                "horizon": chunks.horizon,
                "steps": chunks.steps[rows].tolist(),
                "errors": numbers(errors.by_step[rows]),
                "repeating": numbers(errors.repeating_by_step[rows]),
                "worst": [step for step, _ in errors.worst if step in steps],
                "isChoice": errors.is_choice,
                "warning": errors.form and SENTENCES[errors.form],
            }
            blocks.append(chunks.values[rows].astype("<f4").tobytes())
    header = json.dumps(specs).encode()
    header += b" " * (-len(header) % ALIGNMENT)
    return b"".join([struct.pack("<I", len(header)), header, *blocks])
