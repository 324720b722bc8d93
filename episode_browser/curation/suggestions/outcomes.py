"""Proposes to drop what failed: by the recorded outcome, else by the scene's state, else by the pictures."""

from collections import Counter
from typing import Any

import numpy as np

from ...analysis.insights.scene import SceneStates
from ...analysis.pictures.cues import STANDS_OUT
from ...loaders.errors import counted
from ...loaders.readers import Array
from ..table.built_in import outcomes_of
from .endings import FEWEST_EPISODES, Failure, Judgement, Scene, judge
from .episodes import Episodes
from .suggestion import Suggestion

ODD_ENDING = 4.5  # Successes that real cameras filmed have reached 3.7, and their failures began at 4.6.
ODD_QUANTILE, OVER_THE_ODD = 0.85, 2  # Where many episodes end oddly, a failure must be twice as odd as they are.


class Outcomes:
    """Each episode is judged by the best evidence that it has. All episodes count as peers, whatever their verdict."""

    def __init__(self, episodes: Episodes) -> None:
        self._episodes, self._statistics = episodes, episodes.statistics
        self.failures: list[Suggestion] = []
        self.remarks: list[str] = []
        known = self._recorded()
        is_open = (known < 0) & self._statistics.is_readable
        if is_open.any():
            is_open &= ~self._by_scene(known, is_open)
        self.is_settled = ~is_open
        """By position: whether a record or the scene's state tells the outcome."""
        has_cameras = episodes.table.snapshot.has_cameras
        self.lacks_pictures = has_cameras and bool((is_open & ~self._statistics.pictures.is_sampled).any())
        if (is_open & self._statistics.pictures.is_sampled).any():
            is_open &= ~self._by_pictures(is_open)
        if count := int(is_open.sum()):
            self.remarks.append(f"Nothing shows whether {counted(count, 'episode')} succeeded. {self._what_lacks()}")

    def _what_lacks(self) -> str:
        if self.lacks_pictures:
            return "The pictures have not been sampled."
        if self._statistics.meanings.scene:
            return f"The scene's state tells only where {FEWEST_EPISODES} or more of a task have a usual ending."
        return "Mark outcomes in the player, or add a column named success."

    def _recorded(self) -> Array:
        table = self._episodes.table
        known, recorded = (
            outcomes_of(table.dataset, table.snapshot, table.reviews, table.own),
            self._statistics.successes,
        )
        if (recorded == 0).sum() > 1 and not (recorded == 1).any():
            self.remarks.append("The dataset records no success at all, so its outcomes are taken to be unset.")
            known = outcomes_of(table.dataset, table.snapshot, table.reviews, table.own, recorded=False)
            recorded = np.full(len(known), -1)
        for position in np.flatnonzero(known == 0).tolist():
            by = "The dataset records it" if recorded[position] == 0 else "Your column success gives it"
            by = "Its review marks it" if self._episodes.review(position).outcome else by
            self._drop(position, "failed", f"{by} as a failure.")
        if count := int((known >= 0).sum()):
            self.remarks.append(f"The outcome of {counted(count, 'episode')} is recorded, in the dataset or by you.")
        return known

    def _drop(self, position: int, kind: str, reason: str, **more: Any) -> None:
        self.failures.append(self._episodes.suggestion(position, kind, reason, drop=True, **more))

    def _by_scene(self, known: Array, is_open: Array) -> Array:
        """Returns which episodes it has judged."""
        states, last_steps = self._statistics.insights.scenes, self._episodes.attempt_ends
        width = Counter(len(each.start) for each in states.values()).most_common(1)
        endings = {at: each.ending_by(last_steps[at]) for at, each in states.items() if len(each.start) == width[0][0]}
        has_ending, is_judged = np.zeros((2, len(known)), bool)
        has_ending[[at for at, row in endings.items() if row is not None]] = True
        for positions in self._episodes.by_task(has_ending):
            scene = _scene_of([states[at] for at in positions], [endings[at] for at in positions])
            things = len(self._statistics.meanings.scene)
            if is_open[positions].any() and (judgement := judge(scene, things, known[positions])):
                is_judged[positions] = is_open[positions]
                typical = int(positions[judgement.typical])
                usual = self._episodes.number(typical), int(last_steps[typical])
                for row, failure in judgement.failures.items():
                    if is_open[position := int(positions[row])]:
                        reason = self._reason(failure, judgement)
                        self._drop(position, "failed", reason, step=int(last_steps[position]), usual=usual)
        if count := int(is_judged.sum()):
            fields = ", ".join(list(dict.fromkeys(name for name, _ in self._statistics.meanings.scene))[:3])
            self.remarks.append(f"The outcome of {counted(count, 'episode')} is inferred from how {fields} ends.")
        return is_judged

    def _reason(self, failure: Failure, judgement: Judgement) -> str:
        scene = self._statistics.meanings.scene
        name = self._statistics.dimension_name(*scene[failure.column]) if failure.column < len(scene) else "The hand"
        others = counted(judgement.successes, "episode")
        if failure.fault == "untouched":
            return f"{name} hardly moves, unlike in the {others} that seem to succeed."
        if failure.fault == "tipped":
            return f"The rotation from {name} on ends tipped or turned, unlike in most episodes."
        what = "reach their goal" if failure.fault == "off goal" else "agree"
        miss, tolerance = f"{failure.miss:.3g}", f"{failure.tolerance:.2g}"
        return f"{name} ends {miss} away from where the {others} that {what} leave it. Up to {tolerance} would pass."

    def _by_pictures(self, is_open: Array) -> Array:
        """Returns which episodes it has judged. Pictures show only what is unusual, so the bar is high."""
        ranking = self._episodes.table.ranking
        cues = ranking.survey.cues
        strengths = cues["odd_ending"].strengths
        if not (is_judged := is_open & np.isfinite(strengths)).any():
            return np.asarray(is_judged)
        bar = max(ODD_ENDING, OVER_THE_ODD * float(np.nanquantile(strengths, ODD_QUANTILE)))
        # A wrong task's text, or blur, makes a success look odd too.
        is_explained = (cues["other_task"].strengths >= STANDS_OUT) | (cues["blur"].strengths >= STANDS_OUT)
        for position in np.flatnonzero(is_judged & (strengths >= bar) & ~is_explained).tolist():
            seen = next(each for each in ranking.reasons(position) if each.kind == "odd_ending")
            reason = f"Its last pictures are {strengths[position]:.0f} times as odd as is usual, so it may have failed."
            shown = {"step": seen.step, "camera": seen.camera, "box": seen.box, "usual": seen.usual}
            self._drop(position, "odd-ending", reason, **shown)
        self.remarks.append(
            f"Only the pictures show how {counted(int(is_judged.sum()), 'episode')} ended. They reveal a failure that "
            "is rare and plain to see, and may take an unusual success for one."
        )
        return np.asarray(is_judged)


def _scene_of(states: list[SceneStates], endings: list[Array | None]) -> Scene:
    parts = [each.start for each in states], endings, [each.spans for each in states]
    return Scene(*(np.array(part, np.float64) for part in parts))
