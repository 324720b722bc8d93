"""Decides which episodes' video is copied, so that each camera has one codec and carries no unwanted frames."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...loaders.readers import Camera, StoredVideo
from .layout import Feature
from .recipe import Recipe
from .videos import DEPTH_CODEC, Codec, can_encode, default_codec


@dataclass(frozen=True)
class VideoSpan:
    """An episode's frames in a video file from which they could be copied."""

    file: str
    codec: Codec
    first: int
    last: int
    """`first` and `last` are the presentation times of the wanted frames."""
    extra_frames: tuple[int, ...]
    """A copy would also carry the frames at these times. The frame just before a trim is not counted."""
    size: int


def copyable_span(camera: Camera, feature: Feature, steps: range | None, recipe: Recipe) -> VideoSpan | None:
    """Returns None if the frames must be encoded, as they must if they are not one range of `steps`."""
    if steps is None or (recipe.reencode and not feature.depth):
        return None
    stored = camera.stored_video(steps)
    # In v2.1 an episode begins where its file does.
    if stored is None or (recipe.is_v2 and not stored.is_exact):
        return None
    first, last = int(stored.pts[0]), int(stored.pts[-1])
    before, after = _frames_around(stored, first, last)
    if steps.start and camera.has_frames()[steps.start - 1]:
        before = before[:-1]
    codec = Codec(stored.encoding.codec, stored.encoding.pixel_format)
    if recipe.trainer == "gr00t" and codec.name != "h264":  # It promises to decode no other.
        return None
    size = len(stored.stored_at) * len(steps) // len(camera)
    return VideoSpan(stored.source.name(stored.path), codec, first, last, (*before, *after), size)


def _frames_around(stored: StoredVideo, first: int, last: int) -> tuple[list[int], list[int]]:
    if stored.is_exact:
        return [], []
    with stored.packets(stored.end) as (_, packets):
        times = (packet.pts or 0 for packet in packets)
        shown = sorted(times if stored.encoding.delay else takewhile(lambda pts: pts < first, times))
    return [pts for pts in shown if pts < first], [pts for pts in shown if pts > last]


def choose_codec(feature: Feature, spans: Sequence[VideoSpan | None]) -> tuple[Codec, list[bool]]:
    """Returns the camera's codec, and whether each episode is copied. The others are encoded in that codec."""
    copyable = _without_unwanted_frames(spans)
    counts = Counter(each.codec for each in copyable if each)
    width, height = feature.size
    codec = DEPTH_CODEC if feature.depth else default_codec(width, height)
    if counts:
        ((usual, count),) = counts.most_common(1)
        if count == len(spans) or (not feature.depth and can_encode(usual, width, height)):
            codec = usual
    return codec, [each is not None and each.codec == codec for each in copyable]


def _without_unwanted_frames(spans: Sequence[VideoSpan | None]) -> list[VideoSpan | None]:
    """Replaces with None each span whose copy would carry a frame that no exported episode has."""
    kept = defaultdict[str, list[VideoSpan]](list)
    for span in sorted(filter(None, spans), key=lambda span: (span.first, span.last)):
        kept[span.file].append(span)

    def is_kept(file: str, pts: int) -> bool:
        after = bisect.bisect_right(kept[file], pts, key=lambda span: span.first)
        return after > 0 and pts <= kept[file][after - 1].last

    return [each if each and all(is_kept(each.file, pts) for pts in each.extra_frames) else None for each in spans]
