"""The order in which episodes need a look, and the reasons for it. It joins the survey, the findings and the labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from uuid import uuid4

import numpy as np

from ..analysis.checks import Assessment, DatasetStatistics, Finding, checks_by_name
from ..analysis.meaning import groups_of
from ..analysis.pictures import Place
from ..analysis.pictures.cells import Box
from ..analysis.pictures.cues import STANDS_OUT
from ..analysis.survey import Indexes, Survey
from ..loaders.readers import Array
from .labels import Labels, like_rejected

NEEDS_A_LOOK = "needs_look desc"
TEXTS = {
    "odd_ending": "Odd ending",
    "odd_moment": "Something unusual in view",
    "other_task": "Looks like another task",
    "blur": "Blurred",
    "odd_motion": "Unusual motion",
}
STILL_TEXT = "Picture stands still while the arm moves"
LONGEST_TASK = 60
# These are on the scale of the cues, whose strengths level off below STRONGEST_CUE.
ERROR, WARNING, FAILURE, STRONGEST_CUE = 30, 12, 10, 8
COMMON, WEAK_WARNING = 0.15, 2  # A warning that a larger share of the episodes have says less about each of them.
FURTHER_CUES = 0.15  # This share of every other cue is added to the strongest.


@dataclass(frozen=True, slots=True)
class Reason:
    kind: str
    """It is `finding`, `failed`, or the name of a cue's column."""
    text: str
    step: int | None = None
    span: tuple[int, int] | None = None
    camera: str | None = None
    box: Box | None = None
    usual: tuple[int, int] | None = None
    """A usual episode's number, and its step at the same share of its length."""


class Ranking:
    """It never changes, so a page that keeps to one has an order that stands still. Its arrays go by position."""

    def __init__(
        self,
        statistics: DatasetStatistics,
        assessment: Assessment,
        survey: Survey,
        indexes: Callable[[], Indexes],
        labels: Labels,
    ) -> None:
        self.name, self.survey, self.indexes, self.labels = uuid4().hex[:16], survey, indexes, labels
        self.scenes, self.sampled = survey.scenes, int(np.count_nonzero(survey.is_sampled))
        self._ids, self._lengths, self._tasks = statistics.ids, statistics.lengths, statistics.tasks
        self._cameras, self._is_scanned = statistics.cameras, statistics.is_scanned
        self._findings = {at: _open_findings(assessment, at) for at in np.flatnonzero(assessment.is_faulty).tolist()}
        self._certain = self._strengths_of_findings()

    @property
    def nbytes(self) -> int:
        return 2000 + 100 * len(self._ids) + 200 * len(self._findings)

    def _strengths_of_findings(self) -> Array:
        by_check: dict[tuple[str, str], list[int]] = {}
        for position, findings in self._findings.items():
            for finding in findings:
                by_check.setdefault((finding.check, finding.severity), []).append(position)
        strengths, most = np.zeros(len(self._ids)), max(COMMON * np.count_nonzero(self._is_scanned), 3)
        for (check, severity), positions in by_check.items():
            is_telling = len(positions) <= most and not checks_by_name()[check].goes_by_length_alone
            strength = ERROR if severity == "error" else WARNING if is_telling else WEAK_WARNING
            strengths[positions] = np.maximum(strengths[positions], strength)
        return np.asarray(np.maximum(strengths, FAILURE * self.labels.has_failed))

    @cached_property
    def needs_look(self) -> Array:
        """The cues only order those with an error among themselves, and likewise those with a warning or a failure."""
        cues = np.nan_to_num([cue.strengths for cue in self.survey.cues.values()])
        strongest = cues.max(axis=0)
        unusual = STRONGEST_CUE * np.tanh((strongest + FURTHER_CUES * (cues.sum(axis=0) - strongest)) / STRONGEST_CUE)
        joined = np.maximum(self._certain, unusual) + FURTHER_CUES * np.minimum(self._certain, unusual)
        return np.where(self._is_scanned | self.labels.has_failed, joined.round(3), np.nan)

    @cached_property
    def like_rejected(self) -> Array:
        return like_rejected(self.survey, self.indexes(), self.labels)

    @cached_property
    def stands_out(self) -> Array:
        """Tells which episodes have a reason in their pictures or their motion."""
        return np.asarray(np.any([cue.strengths >= STANDS_OUT for cue in self.survey.cues.values()], axis=0))

    def column(self, name: str) -> Array:
        """NaN stands for a value that is not known."""
        if name == "scene":
            return np.where(self.scenes > 0, self.scenes, np.nan)
        if name in self.survey.cues:
            return self.survey.cues[name].strengths.astype(np.float64).round(3)
        return self.like_rejected if name == "like_rejected" else self.needs_look

    @cached_property
    def _usual(self) -> Array:
        """Has, in two columns, the two episodes of each one's task and scene that least need a look, or -1."""
        usual = np.full((len(self._ids), 2), -1)
        candidates = np.flatnonzero(np.isfinite(self._lengths) & self._is_scanned)
        oddness = np.where(self.labels.is_rejected, ERROR, self.needs_look)
        if self.sampled:
            oddness = oddness + ERROR * (self.scenes == 0)
        tasks = self._tasks.astype(np.int64) + 1
        # Each later grouping is the better one, and overrules the earlier where it has another episode to offer.
        for labels in tasks, self.scenes, tasks * (self.scenes.max(initial=0) + 1) + self.scenes:
            for members in groups_of(labels[candidates]):
                positions = candidates[members]
                if len(positions) > 1 and (labels is tasks or self.scenes[positions[0]]):
                    usual[positions] = positions[np.argsort(oddness[positions], kind="stable")[:2]]
        return usual

    def _usual_position(self, position: int) -> int | None:
        return next((int(at) for at in self._usual[position] if at not in (position, -1)), None)

    def usual(self, position: int) -> int | None:
        """Returns the number of another episode that is usual for its task and scene."""
        found = self._usual_position(position)
        return None if found is None else int(self._ids[found])

    def reasons(self, position: int) -> list[Reason]:
        """Returns why it needs a look, the strongest reason first. A usual episode has none."""
        found = [self._of_finding(position, finding) for finding in self._findings.get(position, ())]
        if self.labels.has_failed[position]:
            length, ending = self._lengths[position], self.survey.cues["odd_ending"].places.get(position)
            last_step = Place(step=int(length) - 1 if length > 0 else None)
            found.append(self._reason(position, "failed", "Failed", ending or last_step))
        cues = list(self._cues(position))
        return found + cues if self._certain[position] > WEAK_WARNING else cues + found

    def _cues(self, position: int) -> Iterator[Reason]:
        """Another task, or blur, comes first whatever its strength, since it makes the rest look odd too."""
        cues = self.survey.cues
        kinds = [kind for kind, cue in cues.items() if cue.strengths[position] >= STANDS_OUT]
        for kind in sorted(
            kinds, key=lambda kind: (kind not in ("other_task", "blur"), -cues[kind].strengths[position])
        ):
            place, text = cues[kind].places.get(position, Place()), TEXTS[kind]
            if place.other_task is not None:
                text = f"Looks like the task “{_shortened(self.survey.tasks[place.other_task])}”"
            yield self._reason(position, kind, STILL_TEXT if place.is_still else text, place)

    def _of_finding(self, position: int, finding: Finding) -> Reason:
        step, last = finding.step, finding.last_step
        camera = finding.field if finding.field in self._cameras else None
        place = Place(camera, step, None if step is None or last is None else (step, last))
        return self._reason(position, "finding", checks_by_name()[finding.check].title, place)

    def _reason(self, position: int, kind: str, text: str, place: Place) -> Reason:
        usual, other = None, self._usual_position(position)
        if other is not None and self._lengths[other] > 0:
            share = 1 if place.step is None else min(place.step / max(self._lengths[position] - 1, 1), 1)
            usual = int(self._ids[other]), round(share * (self._lengths[other] - 1))
        return Reason(kind, text, place.step, place.span, place.camera, place.box, usual)


def _open_findings(assessment: Assessment, position: int) -> list[Finding]:
    """Returns one finding of each check, errors first. Dropping an episode does not close them."""
    findings = [each for each in assessment.against(position) if each.severity != "note"]
    by_check: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda each: each.severity != "error"):
        if assessment.handled.get(finding) != "fixed":
            by_check.setdefault(finding.check, finding)
    return list(by_check.values())


def _shortened(task: str) -> str:
    text = task.encode(errors="replace").decode()
    return text if len(text) <= LONGEST_TASK else f"{text[: LONGEST_TASK - 1]}…"
