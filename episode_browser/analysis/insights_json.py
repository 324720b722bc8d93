"""A dataset's insights as JSON, for the command and the page. Its keys are a public contract."""

from collections import Counter
from typing import Any

import numpy as np

from ..loaders.model import Dataset
from ..loaders.readers import Array
from .checks import DatasetStatistics
from .insights import COUNTS, TITLES, InsightTable, autocorrelation, discrete, lag
from .meanings_json import meaning_rows
from .scan import Snapshot

Json = dict[str, Any]


def insights_of(dataset: Dataset, snapshot: Snapshot) -> Json:
    """Each part has its `method`, and in `absent` why the data cannot support it, or null."""
    statistics = snapshot.statistics
    lags, correlation = _lag(statistics), _autocorrelation(statistics.insights)
    measures = {
        name: {
            "title": TITLES[name],
            "method": measure.method,
            "absent": measure.absent,
            "median": _median(measure.values),
        }
        for name, measure in snapshot.measures.items()
    }
    return {
        "source": dataset.location,
        "revision": dataset.revision,
        "subset": dataset.subset,
        "split": dataset.split,
        "fps": dataset.fps,
        "scanned": statistics.scanned,
        "lag_steps": lags["steps"],
        "chunk_steps": correlation["chunk_steps"],
        "meanings": meaning_rows(statistics.meanings),
        "meanings_episodes": statistics.meanings.episodes,
        "lag": lags,
        "autocorrelation": correlation,
        "measures": measures,
        "discrete_actions": _discrete(statistics),
    }


def episodes_of(snapshot: Snapshot) -> list[Json]:
    statistics = snapshot.statistics
    return [
        {
            "episode": int(statistics.ids[position]),
            "steps": _number(statistics.lengths[position], is_count=True),
            "suggested_trim": statistics.insights.suggested_trim(position),
            **measures_at(snapshot, position),
        }
        for position in np.flatnonzero(statistics.is_scanned).tolist()
    ]


def measures_at(snapshot: Snapshot, position: int) -> dict[str, float | None]:
    return {name: _number(each.values[position], is_count=name in COUNTS) for name, each in snapshot.measures.items()}


def subset_of(dataset: Dataset, statistics: DatasetStatistics) -> Json:
    """Returns one row of a comparison of subsets."""
    returns = statistics.returns[np.isfinite(statistics.returns)]
    summary = {name: _number(getattr(np, name)(returns)) for name in ("mean", "median", "min", "max") if len(returns)}
    actions = _discrete(statistics)
    return {
        "subset": dataset.subset,
        "episodes": len(dataset),
        "scanned": statistics.scanned,
        "returns": summary or None,
        **{key: actions[key] for key in ("actions", "shares", "transitions")},
    }


def _number(value: float, *, is_count: bool = False) -> float | None:
    if not np.isfinite(value):
        return None
    return int(value) if is_count else float(f"{value:.6g}")


def _median(values: Array) -> float | None:
    known = values[np.isfinite(values)]
    return _number(np.median(known)) if len(known) else None


def _lag(statistics: DatasetStatistics) -> Json:
    votes = statistics.insights.lag_votes
    joints = lag.joint_lags(votes, statistics.meanings)
    absent = (
        "No state follows an action clearly, and in the same way, in most episodes."
        if votes
        else f"It needs an action that moves, and a state that responds to it, over {lag.FEWEST_STEPS} steps or more."
    )
    return {
        "steps": lag.overall_lag(joints),
        "joints": [
            {
                "action": statistics.dimension_name(*joint.link.action),
                "state": statistics.dimension_name(*joint.link.state),
                "kind": "rate" if joint.is_rate else "target",
                "steps": joint.steps,
                "quartiles": joint.quartiles,
                "episodes": joint.episodes,
            }
            for joint in joints
        ],
        "method": "In each episode, the shift at which the state's changes correlate best with the action's, up to "
        f"{lag.LONGEST_S} s; then the median over episodes, and over the joints other than grippers and fingers. A "
        "velocity or a change per step is summed first, so one that shows in the very next state has a lag of 1. Where "
        "no name pairs an action with a state, the best-fitting dimension is taken.",
        "absent": None if joints else absent,
    }


def _autocorrelation(table: InsightTable) -> Json:
    curve = autocorrelation.mean_curve(table.autocorrelation_sums, table.autocorrelation_counts)
    chunk = autocorrelation.chunk_length(curve)
    absent = (
        f"It stays above {autocorrelation.HALF} for all the {len(curve) - 1} steps that were tried."
        if len(curve)
        else f"It needs a continuous action that moves, over {autocorrelation.FEWEST_STEPS} steps or more."
    )
    return {
        "values": np.round(curve, 4).tolist(),
        "chunk_steps": chunk,
        "method": "The autocorrelation of each moving action dimension about its episode's mean, averaged over "
        f"dimensions and episodes. The chunk length is the first lag at which it is below {autocorrelation.HALF}: "
        "a starting point for training, not an optimum.",
        "absent": absent if chunk is None else None,
    }


def _discrete(statistics: DatasetStatistics) -> Json:
    by_field = statistics.insights.transitions
    field = max(sorted(by_field), key=lambda name: by_field[name].total(), default=None)
    pairs = by_field.get(field or "") or Counter()
    taken = sorted({after for _, after in pairs})
    counts = np.array([[pairs.get((one, after), 0) for after in taken] for one in [-1, *taken]], np.int64)
    names = statistics.distributions[field].categories or [] if field in statistics.distributions else []
    return {
        "field": field,
        "actions": [names[value] if value < len(names) else str(value) for value in taken],
        "shares": np.round(counts.sum(axis=0) / max(counts.sum(), 1), 6).tolist(),
        "transitions": counts[1:].tolist(),
        "method": "Counted over every scanned step. A row of the transitions is an action, and a column the next one.",
        "absent": None if field else f"No action is one whole number from 0 to {discrete.MOST_ACTIONS - 1}.",
    }
