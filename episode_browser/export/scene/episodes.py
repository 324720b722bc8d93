"""The episodes of a scene, and how their cameras, signals and steps are matched when there are several."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...analysis.meaning import Meanings, Motion
from ...analysis.scan import Snapshot
from ...curation.dataset import ReviewedDataset
from ...curation.reviews import Review
from ...loaders.errors import DatasetError, RemoteError
from ...loaders.model import Dataset, Episode, Signal, known_labels
from ...loaders.readers import Array
from ...player.groups import Group, Series, plot_groups
from ...player.landmarks import landmarks
from . import alignment
from .view import View

EVENTS = ("motion", "grasp", "release", "reward")
METHODS = ("step", "time", "share", *EVENTS, "warp", "moment")
ANCHORED = (*EVENTS, "moment")


@dataclass(eq=False)
class Member:
    """One of a scene's episodes."""

    reviewed: ReviewedDataset
    episode: Episode
    error: DatasetError | None = None
    """It says why the episode's rows are missing, if they are."""
    letter: str = ""
    """It stands for the dataset, if that is not the first episode's."""

    @property
    def dataset(self) -> Dataset:
        return self.reviewed.dataset

    @property
    def name(self) -> str:
        return f"{self.dataset.unit} {self.episode.id}" + (f" of {self.letter.upper()}" if self.letter else "")

    def snapshot(self) -> Snapshot:
        """Judges the episode against what earlier scans stored of the others."""
        position = self.dataset.position_of(self.episode.id)
        self.reviewed.restore()
        with suppress(RemoteError):  # The episode then counts as not checked.
            self.reviewed.scanner.scan_one(position)
        return self.reviewed.snapshot(position)

    @cached_property
    def review(self) -> Review:
        return self.reviewed.review_store.current().of(self.episode.id)

    @cached_property
    def meanings(self) -> Meanings:
        return self.reviewed.scanner.meanings_for(self.episode)

    @cached_property
    def groups(self) -> list[Group]:
        return plot_groups(self.episode.shown_signals, self.meanings)

    @cached_property
    def labels(self) -> dict[Series, str]:
        return {series: each.label for group in self.groups for each in group.dimensions for series in each.series}

    def signal(self, series: Series) -> Signal:
        return self.episode.shown_signals[series.signal]

    def values(self, series: Series) -> Array:
        return np.asarray(self.signal(series).rows[:, series.column], np.float64)

    def task_at(self, step: int) -> str:
        episode = self.episode
        return self.review.task or (episode.texts[episode.task_text][step] if episode.task_text else episode.task) or ""

    def counterpart(self, other: "Member", series: Series) -> Series | None:
        """Finds its dimension with the same name as another episode's, in a signal of the same name or role.

        Where dimensions have no names, it takes the one in the same position.
        """
        if other is self:
            return series
        label, theirs = other.labels.get(series, ""), other.signal(series)
        is_named = not re.fullmatch(r"[\d,]+", label)
        alike = [
            own
            for own, text in self.labels.items()
            if text == label and (is_named or self.signal(own).width == theirs.width)
        ]
        of_role = [own for own in alike if is_named and self.signal(own).role is theirs.role]
        by_name = next((own for own in alike if own.signal == series.signal), of_role[0] if len(of_role) == 1 else None)
        return by_name or (series if self._matches_by_position(other, series.signal) else None)

    def _matches_by_position(self, other: "Member", name: str) -> bool:
        """Both have this signal at one width, and names cannot say which of its dimensions belong together."""
        ours, theirs = self.episode.shown_signals.get(name), other.episode.shown_signals[name]
        if ours is None or ours.width != theirs.width or (known_labels(name, ours) and known_labels(name, theirs)):
            return False
        own, others = ({text for each, text in one.labels.items() if each.signal == name} for one in (self, other))
        return own.isdisjoint(others)


def camera_views(members: Sequence[Member]) -> dict[str, dict[Member, str]]:
    """Matches the episodes' cameras by name, else by the name's last part, else in order."""
    views: dict[str, dict[Member, str]] = {}
    keys: list[Callable[[str], str]] = [str, lambda name: re.split("[./]", name)[-1].lower(), lambda _: ""]
    for member in members:
        left = list(member.episode.cameras)
        for key in keys:
            for camera in list(left):
                free = (own for name, own in views.items() if member not in own and key(name) == key(camera))
                if (view := next(free, None)) is not None:
                    view[member] = camera
                    left.remove(camera)
        views |= {camera: {member: camera} for camera in left}
    return views


def aligned(members: Sequence[Member], view: View) -> alignment.Alignment:
    method, lengths = view.one_of("align", METHODS, "step"), [len(member.episode) for member in members]
    times = [own for member in members if (own := member.episode.times) is not None]
    if method == "share":
        return alignment.by_share(lengths)
    if method == "warp":
        return alignment.by_matches([np.arange(lengths[0]), *(_warped(members[0], each) for each in members[1:])])
    anchors = _anchors(members, method, view.text("at")) if method in ANCHORED else [0] * len(members)
    if method == "time" and len(times) < len(members):
        raise _unusable(method, "an episode has no clock")
    rates_differ = len({member.episode.fps for member in members}) > 1 and len(times) == len(members)
    is_timed = method == "time" or (method in ANCHORED and rates_differ)
    return alignment.by_time(times, anchors) if is_timed else alignment.by_step(lengths, anchors)


def _unusable(method: str, why: str) -> DatasetError:
    return DatasetError("The link's align", f"{method} cannot be used, since {why}", "Choose another alignment.")


def _anchors(members: Sequence[Member], event: str, linked: str) -> list[int]:
    if linked:
        steps = list(map(int, linked.split(","))) if re.fullmatch("[0-9]{1,9}(,[0-9]{1,9})*", linked) else []
        if len(steps) != len(members) or any(at >= len(each.episode) for at, each in zip(steps, members, strict=True)):
            raise DatasetError("The link's at", f"{linked[:40]!r} does not fit these episodes", "Give a step of each.")
        return steps
    if event not in EVENTS:
        raise _unusable(event, "the link gives no step of each episode in at")
    found = [landmarks(each.reviewed, each.snapshot(), each.episode)["events"].get(event) for each in members]
    if None in found:
        raise _unusable(event, f"no such event was found in {members[found.index(None)].name}")
    return found


def _warped(reference: Member, other: Member) -> Array:
    with np.errstate(all="ignore"):
        pose = Motion.of(reference.episode.without_late_starts(), reference.meanings).pose
    ours = [Series(pose, column) for column in range(reference.episode.signals[pose].width)] if pose else []
    pairs = [(reference.values(own), other.values(like)) for own in ours if (like := other.counterpart(reference, own))]
    if not pairs:
        raise _unusable("warp", f"{other.name} shares no position signal with the first episode")
    return alignment.warp(*(np.stack(side, 1) for side in zip(*pairs, strict=True)))
