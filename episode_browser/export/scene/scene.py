"""What a link shows: its episodes on one clock, and which of their steps, cameras and signals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from ...loaders.errors import DatasetError, RemoteError, malformed_as_error
from ...loaders.model import AGES
from ...loaders.readers import Camera, CameraInfo
from ...player.groups import is_plottable, is_shown_at_first
from ...player.pictures import switched
from ...summary import file_stem
from .episodes import Member, aligned, camera_views
from .view import View

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Shot:
    """One camera of one episode, flipped or recoloured as the link says."""

    member: Member
    name: str
    view: str
    """The cameras of compared episodes that show the same thing share this name."""
    camera: Camera
    info: CameraInfo | DatasetError
    missing_steps: set[int] = field(default_factory=set)
    """The steps whose frames were asked for, and could not be read."""

    def read(self, step: int, decode: Callable[[Camera, int], Result]) -> Result | DatasetError:
        """Returns the error of a damaged frame. It raises a server's, since the frame is not known to be missing."""
        try:
            with malformed_as_error(self.name, f"the frame of step {step}"):
                return decode(self.camera, step)
        except RemoteError:
            raise
        except DatasetError as error:
            if step >= self.camera.first_step:
                self.missing_steps.add(step)
            return error


class Scene:
    """Raises DatasetError for a link that does not fit its data."""

    def __init__(self, members: Sequence[Member], view: View, *, is_comparison: bool = False) -> None:
        self.members, self.view, self.is_comparison = list(members), view, is_comparison
        self.alignment = aligned(self.members, self.view if self.is_comparison else View([]))
        length, first = self.alignment.length, self.members[0].episode
        self.ticks = self.view.steps(length)
        own_step = self.view.step(len(first), "first_step") if self.is_comparison else None
        tick = self.view.step(length) if own_step is None else math.ceil(self.alignment.places[0][own_step] - 0.05)
        self.tick = self.ticks[0] if tick is None else min(tick, length - 1)
        """It is the link's own step, which may lie outside its range."""
        self.has_rate = bool(self.alignment.rate or first.fps)
        self.rate = self.view.rate(self.alignment.rate or first.fps, length)

    @property
    def file_stem(self) -> str:
        numbers = "-".join(str(member.episode.id) for member in self.members)
        return f"{file_stem(self.members[0].dataset)}-{'episodes' if self.is_comparison else 'episode'}-{numbers}"

    @property
    def mix(self) -> float:
        """It is the share that the later episodes have in an overlay."""
        return int(self.view.one_of("mix", list(map(str, range(101))), "50")) / 100

    def wanted_step(self, member: Member, tick: int) -> int:
        """It is negative before the episode's start, and goes on counting past its end."""
        return int(self.alignment.steps[self.members.index(member)][tick])

    def step(self, member: Member, tick: int) -> int:
        return min(max(self.wanted_step(member, tick), 0), len(member.episode) - 1)

    def steps(self, member: Member) -> range:
        return range(self.step(member, self.ticks[0]), self.step(member, self.ticks[-1]) + 1)

    @cached_property
    def shots(self) -> list[Shot]:
        views = camera_views(self.members)
        enlarged, named = self.view.one_of("enlarged", list(views), ""), self.view.names("cameras", views)
        shown = list(views) if named is None else named
        return [
            self._shot(member, name, view)
            for view in ([enlarged] if enlarged in shown else shown)
            for member, name in views[view].items()
        ]

    def _shot(self, member: Member, name: str, view: str) -> Shot:
        cameras = member.episode.cameras
        camera = cameras[name]
        try:
            info: CameraInfo | DatasetError = camera.info()
        except RemoteError:
            raise
        except DatasetError as error:
            info = error
        if not self.is_comparison:
            keys = (f"{own}:{variant}" for own, each in cameras.items() for variant in each.variants)
            variants = self.view.names("variants", keys) or []
            camera = next((each for key, each in camera.variants.items() if f"{name}:{key}" in variants), camera)
            flip, swap = (name in (self.view.names(key, cameras) or []) for key in ("flip", "swap"))
            camera = switched(camera, flip=flip, swap=swap) if flip or swap else camera
        return Shot(member, name, view, camera, info)

    @cached_property
    def signals(self) -> list[str]:
        """They are named as in the first episode."""
        episode, meanings = self.members[0].episode, self.members[0].meanings
        plottable = {name: signal for name, signal in episode.shown_signals.items() if is_plottable(signal)}
        if (named := self.view.names("signals", plottable)) is not None:
            return named
        return [
            name
            for name, each in plottable.items()
            if is_shown_at_first(name, each, meanings) and (name in episode.signals or name == AGES)
        ]

    @cached_property
    def policies(self) -> list[str]:
        """It names those whose predictions are shown, in the dataset's order. A comparison shows none."""
        if self.is_comparison:
            return []
        attached = [each.name for each in self.members[0].dataset.predictions]
        named = self.view.names("policies", attached)
        return attached if named is None else named
