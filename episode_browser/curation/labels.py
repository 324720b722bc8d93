"""Learns from outcomes and verdicts: which of the other episodes are like those that failed or were dropped?"""

from dataclasses import dataclass

import numpy as np

from ..analysis.meaning import subsample
from ..analysis.pictures.cues import STANDS_OUT
from ..analysis.search import Index, likeness
from ..analysis.survey import Indexes, Survey
from ..loaders.errors import counted
from ..loaders.readers import Array

MOST_LABELS = 200  # of each kind
USUAL_EPISODES, USUAL_NEIGHBOURS = 64, 8  # Most episodes are sound, so a few stand in for labels that were never given.
ROWS_AT_ONCE = 4000
USUAL_STRENGTH = 1.2
MOTION_WEIGHT = 0.5  # A failure shows in the pictures more often than in the motion.


@dataclass(frozen=True, eq=False)
class Labels:
    """These are masks by position."""

    has_failed: Array
    is_rejected: Array
    is_accepted: Array

    @classmethod
    def of(cls, outcomes: Array, is_dropped: Array, is_kept: Array) -> "Labels":
        """An outcome is 0 for a failure, 1 for a success and otherwise -1. A verdict overrules it."""
        has_failed = outcomes == 0
        return cls(has_failed, is_dropped | (has_failed & ~is_kept), is_kept | ((outcomes == 1) & ~is_dropped))

    @property
    def sentence(self) -> str:
        rejected, accepted = int(self.is_rejected.sum()), int(self.is_accepted.sum())
        if not rejected:
            return "`like_rejected` has nothing to go by yet. Drop a few episodes, or mark them as failures."
        few = " So few labels make it a rough guess." if rejected < 3 else ""
        most = f" At most {MOST_LABELS} of each are used." if max(rejected, accepted) > MOST_LABELS else ""
        return (
            f"This order rests on {counted(rejected + accepted, 'label')}: {rejected:,} failed or dropped, and "
            f"{accepted:,} successful or kept. Episodes with a label come last.{few}{most}"
        )


def like_rejected(survey: Survey, indexes: Indexes, labels: Labels) -> Array:
    """Returns how much nearer each episode is to a rejected one than to sound ones, or NaN if it has a label itself."""
    total, weights = np.zeros((2, len(labels.is_rejected)))
    weighted = [(1.0, whole) for _, whole in indexes.cameras] + [(MOTION_WEIGHT, whole) for _, whole in indexes.motion]
    for weight, index in weighted:
        if labels.is_rejected[index.positions].any():
            total[index.positions] += weight * _margins(index, labels)
            weights[index.positions] += weight
    is_known = (weights > 0) & ~labels.is_rejected & ~labels.is_accepted
    margins = total / np.maximum(weights, MOTION_WEIGHT) + _alike_in_cues(survey, labels)
    return np.where(is_known, margins.round(3), np.nan)


def _alike_in_cues(survey: Survey, labels: Labels) -> Array:
    """Two failures may end in different places, and have in common only that they end oddly."""
    strengths = np.nan_to_num([cue.strengths for cue in survey.cues.values()])
    stands_out = np.interp(strengths, [USUAL_STRENGTH, 2 * STANDS_OUT], [0, 1])
    rejected, accepted = (
        stands_out[:, each].sum(axis=1) / max(each.sum(), 1) for each in (labels.is_rejected, labels.is_accepted)
    )
    return np.asarray((rejected - accepted) @ stands_out)


def _margins(index: Index, labels: Labels) -> Array:
    def examples(is_chosen: Array, most: int) -> Array:
        return np.asarray(index.vectors[subsample(np.flatnonzero(is_chosen[index.positions]), most)])

    rejected, accepted = examples(labels.is_rejected, MOST_LABELS), examples(labels.is_accepted, MOST_LABELS)
    usual, margins = examples(~labels.is_rejected, USUAL_EPISODES), []
    for start in range(0, len(index.keys), ROWS_AT_ONCE):
        vectors = index.vectors[start : start + ROWS_AT_ONCE]
        near_usual = np.sort(likeness(vectors, usual), axis=1)[:, :-USUAL_NEIGHBOURS].max(axis=1, initial=0)
        near_sound = np.maximum(near_usual, likeness(vectors, accepted).max(axis=1, initial=0))
        margins.append(likeness(vectors, rejected).max(axis=1) - near_sound)
    return np.concatenate(margins)
