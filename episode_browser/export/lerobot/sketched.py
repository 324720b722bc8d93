"""Plans episodes from what a scan has noted of them. One episode is read for all that have the same form.

The plan must be the one that reading them all would give, so whatever a sketch leaves in doubt is read.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from ...analysis.checks.relations import relations_in
from ...analysis.checks.sketch import Plain
from ...analysis.meaning import Meanings, is_continuous, motion_signals
from ...jobs import Job
from ...loaders.model import MOTION_ROLES, Dataset
from .choices import Choice, Piece, ScannedEpisodes
from .codecs import if_copyable
from .layout import Layout
from .obstacles import as_exported, too_long
from .recipe import Recipe
from .shaped import Shaped
from .steps import Steps
from .survey import Surveyed, survey

MOST_FORMS = 16  # Their examples are read one by one, and other episodes on every core.


def by_form(pieces: Mapping[int, Piece], scanned: ScannedEpisodes) -> list[list[int]]:
    """Groups the keys of the pieces that have one of the commonest forms."""
    groups = defaultdict[int, list[int]](list)
    for index, piece in pieces.items():
        if piece.episode in scanned:
            groups[scanned[piece.episode].sketch.form].append(index)
    return sorted(groups.values(), key=len, reverse=True)[:MOST_FORMS]


def survey_plain(
    choice: Choice, pieces: Mapping[int, Piece], layout: Layout, recipe: Recipe, job: Job
) -> Iterator[tuple[int, Surveyed]]:
    """Yields what `survey` would return for the plain episodes that are exported whole, each after its key."""
    is_shifted = any(each.shift for feature in layout.features for each in feature.dimensions)
    if recipe.rate or is_shifted or layout.of_kind("task number"):
        return
    whole = {
        index: piece
        for index, piece in pieces.items()
        if not (piece.trim or piece.cuts or piece.segments or piece.episode in layout.by_episode)
    }
    dataset, scanned = choice.dataset, choice.scanned(job.cancelled) if whole else {}
    is_too_long = cache(lambda rows: any(too_long(layout, rows, recipe)))
    for indices in by_form(whole, scanned):
        first = pieces[indices[0]]
        if scanned[first.episode].sketch.plain and (example := _Example(dataset, first, layout, recipe)).is_typical():
            for index in indices:
                sketch, length, digest = scanned[pieces[index].episode]
                if sketch.plain and not is_too_long(length):
                    yield index, example.likewise(pieces[index], sketch.plain, length, digest)


class _Example:
    """A plain episode that has been read."""

    def __init__(self, dataset: Dataset, piece: Piece, layout: Layout, recipe: Recipe) -> None:
        episode = dataset.episode(piece.episode)
        self._shaped = Shaped.of(episode, piece, piece.steps_of(episode), layout, recipe)
        (self._surveyed,) = survey(dataset, piece, layout, recipe, Meanings(), None)
        self._motion = [name for name, signal in episode.signals.items() if signal.role in MOTION_ROLES]
        self._vectors = {each.name: each.fields for each in layout.of_kind("numbers") if each.is_vector}
        self._cameras = [
            (each, list(episode.cameras).index(each.field), self._shaped.camera(each) is episode.cameras[each.field])
            for each in layout.cameras
        ]

    def is_typical(self) -> bool:
        """Returns whether it has no problem, and no other values could give an episode of its form one."""
        episode, exported = self._shaped.episode, as_exported(self._shaped)
        for feature in self._shaped.layout.of_kind("numbers"):
            for part in feature.parts:
                dtype = episode.signals[part.field].values.dtype
                may_be_inexact = dtype.kind in "iu" and dtype != feature.dtype
                is_whole = len(set(part.columns_in(episode.signals[part.field]))) == episode.signals[part.field].width
                if may_be_inexact or not is_whole or (feature.is_vector and part.field not in self._motion):
                    return False
        moving = relations_in(episode).moving
        for role in MOTION_ROLES:
            continuous = [name for name, signal in motion_signals(exported, role).items() if is_continuous(signal)]
            if continuous and moving.isdisjoint(continuous):
                return False
        return not self._surveyed.problems

    def likewise(self, piece: Piece, plain: Plain, length: int, digest: int) -> Surveyed:
        recipe, steps = self._shaped.recipe, Steps((range(length),))
        task, largest = (
            piece.task or plain.task or recipe.task or "",
            dict(zip(self._motion, plain.largest, strict=True)),
        )
        return replace(
            self._surveyed,
            piece=piece,
            steps=steps,
            covered=steps,
            length=length,
            digest=digest,
            tasks=(task,),
            has_task=bool(task),
            largest={name: max(largest[field] for field in fields) for name, fields in self._vectors.items()},
            success=plain.success,
            size=self._surveyed.size // self._surveyed.length * length,
            spans={
                feature.name: if_copyable(plain.spans[at], feature, recipe) if is_unchanged else None
                for feature, at, is_unchanged in self._cameras
            },
            problems=[],
        )
