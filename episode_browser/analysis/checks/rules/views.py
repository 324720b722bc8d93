"""Cameras whose view is not the one that they have in the other episodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.readers import Array
from ...meaning import subsample
from .. import thresholds
from ..check import ComparingCheck, Evidence
from ..episode_data import EpisodeData
from ..finding import Finding
from ..statistics import DatasetStatistics
from .cameras import is_filmed, working_cameras

CELL = 4
LAYOUT, WARMTH = slice(0, 3), 3

Looks = dict[str, Array]
"""By camera, four coarse maps: brightness, edges, where things move, and red less blue.

A dark table for a light one changes the first, but not the next two.
"""


def _look(sample: list[Array]) -> Array:
    frames = np.array(sample, np.float32)
    greys = frames.mean(axis=1)
    edges = np.hypot(*np.gradient(greys, axis=(1, 2))).mean(axis=0)
    maps = np.array([greys.mean(axis=0), edges, greys.std(axis=0), (frames[:, 0] - frames[:, 2]).mean(axis=0)])
    cells = maps.reshape(4, maps.shape[1] // CELL, CELL, -1, CELL).mean(axis=(2, 4))
    return np.array([cells[0] - 128, *(16 * np.sqrt(cells[1:3]) - 128), cells[3] / 2]).clip(-128, 127).astype(np.int8)


def _patterns(looks: Array) -> Array:
    """Such that the product of two, summed, is the mean correlation of their maps."""
    maps = looks[:, LAYOUT].reshape(len(looks), 3, -1).astype(np.float32)
    maps -= maps.mean(axis=2, keepdims=True)
    maps /= np.sqrt(3) * np.maximum(np.linalg.norm(maps, axis=2, keepdims=True), 1)
    return maps.reshape(len(looks), -1)


class View:
    """One camera over the episodes. Each is compared with the median alone."""

    def __init__(self, by_episode: dict[int, Array]) -> None:
        self.episodes, self.looks = list(by_episode), np.array(list(by_episode.values()))
        self.usual = np.median(subsample(self.looks, 200), axis=0)
        self.unlikeness = self.unlike(self.usual)
        self.usual_unlikeness = float(np.median(self.unlikeness))

    def unlike(self, look: Array, rows: Array | slice = slice(None)) -> Array:
        """From 0 for the same layout to 1 for an unrelated one."""
        looks, pattern = self.looks[rows], _patterns(look[None])[0]
        return np.concatenate([1 - _patterns(part) @ pattern for part in np.array_split(looks, len(looks) // 2000 + 1)])


class OtherView(ComparingCheck[Looks]):
    name = "camera-view"
    title = "Camera swapped, upside down or BGR"
    reason = "The policy gets another picture under the same name, and has to learn the task twice."
    remedy = "Drop the episode, or convert it again with that camera put right."
    needs = "cameras and continuous motion in three episodes or more, and a scan of the frames"
    evidence = Evidence(shows_every_camera=True)
    VIEW_ODD = 0.15
    VIEW_UNLIKE = 0.4
    VIEW_GAIN = 0.6
    BGR_WARMTH = 8
    BGR_AGREEMENT = 0.65

    def measure(self, data: EpisodeData) -> Looks | None:
        cameras = data.once(working_cameras) if data.with_frames and is_filmed(data) else {}
        return {name: _look(camera.sample) for name, camera in cameras.items()} or None

    def assess(self, measurements: Mapping[int, Looks], dataset: DatasetStatistics) -> Iterable[Finding]:
        by_camera = defaultdict[str, dict[int, Array]](dict)
        for episode in sorted(measurements):
            for name, look in measurements[episode].items():
                by_camera[name][episode] = look
        views = {name: View(each) for name, each in by_camera.items() if len(each) >= thresholds.FEWEST_TO_COMPARE}
        for name, view in views.items():
            found = dict(self._blue_for_red(view)) | dict(self._better_matches(name, views))
            for row, words in found.items():
                yield self.finding(f"{name} {words}.", name, episode=view.episodes[row])

    def _better_matches(self, name: str, views: dict[str, View]) -> Iterator[tuple[int, str]]:
        view = views[name]
        candidates = {
            "is upside down, as if turned by 180°": view.usual[:, ::-1, ::-1],
            "is upside down, as in a mirror": view.usual[:, ::-1],
            **{
                f"shows the usual view of {other}, so they may be swapped": views[other].usual
                for other in views
                if other != name
            },
        }
        if len(odd := np.flatnonzero(view.unlikeness > view.usual_unlikeness + self.VIEW_ODD)):
            matches = np.array([view.unlike(look, odd) for look in candidates.values()])
            is_better = matches.min(axis=0) < np.minimum(self.VIEW_GAIN * view.unlikeness[odd], self.VIEW_UNLIKE)
            for row, best in zip(odd[is_better].tolist(), matches.argmin(axis=0)[is_better].tolist(), strict=True):
                yield row, list(candidates)[best]

    def _blue_for_red(self, view: View) -> Iterator[tuple[int, str]]:
        """Only in the usual scene, and where nearly all of it has changed sides: a blue cloth changes only a part."""
        usual, warmth = (
            view.usual[WARMTH].ravel(),
            view.looks[:, WARMTH].reshape(len(view.looks), -1).astype(np.float32),
        )
        is_coloured = (np.abs(warmth) >= self.BGR_WARMTH / 4) & (np.abs(usual) >= self.BGR_WARMTH / 4)
        sizes, usual_size = np.linalg.norm(warmth, axis=1), np.linalg.norm(usual)
        agreement = warmth @ usual / (sizes * usual_size)
        least = self.BGR_WARMTH / 2 * np.sqrt(len(usual))
        is_one_scene = view.usual_unlikeness <= self.VIEW_UNLIKE
        if is_one_scene and usual_size >= least and (agreement > 0.5).mean() >= self.BGR_AGREEMENT:
            turned = (is_coloured & (warmth * usual < 0)).sum(axis=1) / is_coloured.sum(axis=1)
            is_bgr = (agreement < -0.5) & (turned > 0.8) & (sizes >= least) & (view.unlikeness <= self.VIEW_UNLIKE)
            for row in np.flatnonzero(is_bgr).tolist():
                yield row, "is blue where the other episodes are red, and the reverse, as if it were BGR"
