"""Proposes to leave out the steps in which nothing happens: idle ends, and pauses."""

from collections.abc import Iterator

import numpy as np

from ...analysis.checks.rules.idle import Idle
from ...analysis.insights.pauses import Pause
from ...loaders.readers import Array
from ..reviews.spans import step_count, without
from .episodes import Episodes
from .pictures import shows_change
from .suggestion import Suggestion

SHORTEST_IDLE_S = 1  # A shorter wait at either end is not worth a decision.
LAST_REST_S = 0.5  # So much of an idle end stays. In it a gripper finishes opening, and a policy learns to stop.
# The task needs a wait if this share of its episodes make one, at about the same share of their motion.
SHARE_WAITING, FEWEST_WAITING, SAME_PROGRESS = 0.75, 3, 0.08


def idle_ends(episodes: Episodes) -> Iterator[Suggestion]:
    """An end that someone has trimmed stays as they left it."""
    insights, shortest = episodes.statistics.insights, SHORTEST_IDLE_S * episodes.fps
    for position in np.flatnonzero(np.isfinite(insights.trims[:, 0])).tolist():
        review, end = episodes.review(position), episodes.last_step(position)
        first, last = insights.suggested_trim(position) or (0, end)
        own_first, own_last = review.trim or (0, end)
        if Idle.name in review.dismissed:
            continue
        if first >= shortest and not own_first:
            reason = f"The robot waits for the first {episodes.duration(first)}."
            yield episodes.suggestion(position, "idle-start", reason, first, trim=(first, end))
        if end - last >= shortest and own_last == end:
            reason = f"The robot rests for the last {episodes.duration(end - last)}."
            rested = last + round(LAST_REST_S * episodes.fps)
            yield episodes.suggestion(position, "idle-end", reason, rested, trim=(0, rested))


def pauses(episodes: Episodes, is_sound: Array) -> tuple[list[Suggestion], int]:
    """Returns the suggestions, and how many pauses stay because the task seems to need them."""
    statistics, found, needed = episodes.statistics, [], 0
    for positions in episodes.by_task(is_sound & statistics.is_readable):
        own = {at: statistics.insights.pauses[at] for at in positions.tolist() if at in statistics.insights.pauses}
        is_shared = _waiting_at(list(own.values())) >= max(SHARE_WAITING * len(positions), FEWEST_WAITING)
        for position, all_pauses in own.items():
            review = episodes.review(position)
            kept = review.kept_spans(episodes.length(position))
            # A pause that someone has cut in part stays as they left it.
            whole = [each for each in all_pauses if not without([(each.first, each.last)], kept)]
            idle = [
                each
                for each in whole
                if not is_shared[round(100 * each.progress)]
                and not shows_change(statistics.pictures, position, each.first, each.last)
            ]
            needed += len(whole) - len(idle)
            if idle and Idle.name not in review.dismissed:
                found.append(_cutting(episodes, position, idle))
    return found, needed


def _waiting_at(by_episode: list[list[Pause]]) -> Array:
    """Counts, for each hundredth of the way, the episodes that pause near it."""
    shares, counts = np.linspace(0, 1, 101), np.zeros(101, int)
    for own in by_episode:
        counts += np.any([np.abs(shares - pause.progress) <= SAME_PROGRESS for pause in own], axis=0)
    return counts


def _cutting(episodes: Episodes, position: int, idle: list[Pause]) -> Suggestion:
    cuts = tuple((pause.first + 1, pause.last - 1) for pause in idle)
    first, last = max(cuts, key=lambda cut: cut[1] - cut[0])
    reason = f"The robot waits for {episodes.duration(last - first + 1)} from step {first}."
    if len(cuts) > 1:
        reason = f"The robot waits {len(cuts)} times, for {episodes.duration(step_count(cuts))} in all."
    return episodes.suggestion(position, "pause", reason, first, cuts=cuts)
