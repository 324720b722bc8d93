"""What an episode is compared with: the dataset's band and lag, and the usual episode."""

from typing import Any

from ....analysis.insights import lag
from ....analysis.insights.trajectory import FEWEST_FOR_A_BAND, band_of
from ....player.values import numbers
from ..endpoint import Call


def bands(call: Call) -> dict[str, Any]:
    statistics = call.scan.snapshot().statistics

    def compute() -> dict[str, Any]:
        trajectories = statistics.trajectories.values()
        names = sorted({name for trajectory in trajectories for name in trajectory.rows})
        found = {name: band_of(trajectories, name) for name in names}
        return {
            "bands": {
                name: [[numbers(edge) for edge in side] for side in band]
                for name, band in found.items()
                if band is not None
            },
            "episodes": len(trajectories),
            "fewest": FEWEST_FOR_A_BAND,
            "lag": lag.overall_lag(lag.joint_lags(statistics.insights.lag_votes, statistics.meanings)),
        }

    return call.scan.cached("bands", (statistics.scanned, statistics.meanings.digest), compute)


def relatives(call: Call) -> dict[str, Any]:
    """Chooses among the episodes scanned so far, and starts the scan that a visit to the Dataset page would."""
    scan = call.scan
    scan.begin()
    is_running = scan.is_running  # It is taken first, or the scan could end unnoticed after the ranking was taken.
    usual = scan.ranking().usual(scan.dataset.position_of(call.opened.episode.id))
    return {"usual": usual, "scanned": scan.results.scanned, "isRunning": is_running or scan.is_ranking}
