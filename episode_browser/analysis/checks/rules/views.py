"""Cameras whose view is not the one that they have in the other episodes."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....loaders.readers import Array
from ...meaning import subsample
from .. import thresholds
from ..check import ComparingCheck, Evidence, stacked_by_name
from ..episode_data import EpisodeData
from ..finding import Finding, Mend
from ..statistics import DatasetStatistics
from .cameras import filming_cameras

CELL = 4
LAYOUT, WARMTH = slice(0, 3), 3  # These index the maps of a descriptor.

Fault = tuple[str, tuple[Mend, ...]]
"""The words for what is wrong with a view, and its mends."""


def _descriptor(sample: list[Array]) -> Array:
    """Returns four coarse maps: brightness, edges, where things move, and warmth (red minus blue).

    A dark table in place of a light one changes the first, but not the next two.
    """
    frames = np.array(sample, np.float32)
    greys = frames.mean(axis=1)
    edges = np.hypot(*np.gradient(greys, axis=(1, 2))).mean(axis=0)
    maps = np.array([greys.mean(axis=0), edges, greys.std(axis=0), (frames[:, 0] - frames[:, 2]).mean(axis=0)])
    brightness, edges, motion, warmth = maps.reshape(4, maps.shape[1] // CELL, CELL, -1, CELL).mean(axis=(2, 4))
    scaled = [brightness - 128, 16 * np.sqrt(edges) - 128, 16 * np.sqrt(motion) - 128, warmth / 2]
    return np.array(scaled).clip(-128, 127).astype(np.int8)


def _normalised(descriptors: Array) -> Array:
    """Returns a vector for each, such that the dot product of two is the mean correlation of their maps."""
    maps = descriptors[:, LAYOUT].reshape(len(descriptors), 3, -1).astype(np.float32)
    maps -= maps.mean(axis=2, keepdims=True)
    maps /= np.sqrt(3) * np.maximum(np.linalg.norm(maps, axis=2, keepdims=True), 1)
    return maps.reshape(len(descriptors), -1)


def _distances(descriptors: Array, other: Array) -> Array:
    """Returns each one's distance to `other`, from 0 for the same layout to 1 for an unrelated one."""
    vector, parts = _normalised(other[None])[0], np.array_split(descriptors, len(descriptors) // 2000 + 1)
    return np.concatenate([1 - _normalised(part) @ vector for part in parts])


class View:
    """One camera over the episodes. Each episode is compared only with the median."""

    def __init__(self, episodes: list[int], descriptors: Array) -> None:
        self.episodes, self.descriptors = episodes, descriptors
        self.usual = np.median(subsample(descriptors, 200), axis=0)
        self.distances = _distances(descriptors, self.usual)
        self.usual_distance = float(np.median(self.distances))


class OtherView(ComparingCheck[dict[str, Array]]):
    name = "camera-view"
    title = "Camera swapped, upside down or BGR"
    reason = "The policy gets another picture under the same name, and has to learn the task twice."
    remedy = "Drop the episode. If the camera is only upside down or BGR, the export's recipe can mend it instead."
    needs = "cameras and continuous motion in three episodes or more, and a scan of the frames"
    evidence = Evidence(shows_every_camera=True)
    VIEW_ODD = 0.15  # An odd view is this much farther from the median view than most episodes are.
    VIEW_GAIN = 0.6  # Turning or swapping it must reduce its distance to this share.
    VIEW_SAME = 0.4  # Views that are nearer than this show the same scene.
    BGR_WARMTH = 8  # Red and blue must differ by this much on average for a scene to show BGR.
    BGR_AGREEMENT = 0.65  # This share of the episodes must agree on where the scene is red.

    def measure(self, data: EpisodeData) -> dict[str, Array] | None:
        return {name: _descriptor(camera.sample) for name, camera in filming_cameras(data).items()} or None

    def assess(self, measurements: Mapping[int, dict[str, Array]], dataset: DatasetStatistics) -> Iterable[Finding]:
        views = {
            name: View(episodes, descriptors)
            for name, episodes, descriptors in stacked_by_name(measurements)
            if len(episodes) >= thresholds.FEWEST_TO_COMPARE
        }
        for name, view in views.items():
            found = dict(self._blue_for_red(name, view)) | dict(self._better_matches(name, views))
            for row, (words, mends) in found.items():
                yield self.finding(f"{name} {words}.", name, episode=view.episodes[row], mends=mends)

    def _better_matches(self, name: str, views: dict[str, View]) -> Iterator[tuple[int, Fault]]:
        view = views[name]
        candidates: dict[Fault, Array] = {
            ("is upside down, as if turned by 180°", (Mend("flip", name, "both"),)): view.usual[:, ::-1, ::-1],
            ("is upside down, as in a mirror", (Mend("flip", name, "vertical"),)): view.usual[:, ::-1],
        }
        for other in views:
            if other != name:
                candidates[f"shows the usual view of {other}, so they may be swapped", ()] = views[other].usual
        odd = np.flatnonzero(view.distances > view.usual_distance + self.VIEW_ODD)
        if len(odd):
            matches = np.array([_distances(view.descriptors[odd], candidate) for candidate in candidates.values()])
            is_better = matches.min(axis=0) < np.minimum(self.VIEW_GAIN * view.distances[odd], self.VIEW_SAME)
            for row, best in zip(odd[is_better].tolist(), matches.argmin(axis=0)[is_better].tolist(), strict=True):
                yield row, list(candidates)[best]

    def _blue_for_red(self, name: str, view: View) -> Iterator[tuple[int, Fault]]:
        """Nearly all of the usual scene must have swapped colours, since a blue cloth changes only a part of it."""
        usual = view.usual[WARMTH].ravel()
        warmth = view.descriptors[:, WARMTH].reshape(len(view.episodes), -1).astype(np.float32)
        is_coloured = (np.abs(warmth) >= self.BGR_WARMTH / 4) & (np.abs(usual) >= self.BGR_WARMTH / 4)
        sizes, usual_size = np.linalg.norm(warmth, axis=1), np.linalg.norm(usual)
        agreement = warmth @ usual / (sizes * usual_size)
        least = self.BGR_WARMTH / 2 * np.sqrt(len(usual))
        is_one_scene = view.usual_distance <= self.VIEW_SAME
        if is_one_scene and usual_size >= least and (agreement > 0.5).mean() >= self.BGR_AGREEMENT:
            turned = (is_coloured & (warmth * usual < 0)).sum(axis=1) / is_coloured.sum(axis=1)
            is_bgr = (agreement < -0.5) & (turned > 0.8) & (sizes >= least) & (view.distances <= self.VIEW_SAME)
            words = "is blue where the other episodes are red, and the reverse, as if it were BGR"
            for row in np.flatnonzero(is_bgr).tolist():
                yield row, (words, (Mend("swap_red_blue", name),))
