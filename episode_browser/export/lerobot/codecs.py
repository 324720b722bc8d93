"""Decides which episodes' video is copied, so that each camera has one codec and carries no unwanted frames."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...analysis.checks.sketch import VideoSpan, span_of
from ...loaders.readers import Camera
from .layout import Feature
from .recipe import Recipe
from .videos import DEPTH_CODEC, Codec, can_encode, default_codec


def copyable_span(camera: Camera, feature: Feature, steps: range | None, recipe: Recipe) -> VideoSpan | None:
    """Returns None if the frames must be encoded, as they must if they are not one range of `steps`."""
    stored = camera.stored_video(steps) if steps and not _is_reencoded(feature, recipe) else None
    return if_copyable(span_of(camera, stored, steps), feature, recipe) if stored and steps else None


def if_copyable(span: VideoSpan, feature: Feature, recipe: Recipe) -> VideoSpan | None:
    """Returns None if the recipe needs the span's frames encoded."""
    # In v2.1 an episode begins where its file does, and GR00T promises to decode only H.264.
    is_unfit = (recipe.is_v2 and not span.is_exact) or (recipe.trainer == "gr00t" and span.codec[0] != "h264")
    return None if is_unfit or _is_reencoded(feature, recipe) else span


def _is_reencoded(feature: Feature, recipe: Recipe) -> bool:
    return recipe.reencode and not feature.depth


def choose_codec(feature: Feature, spans: Sequence[VideoSpan | None]) -> tuple[Codec, list[bool]]:
    """Returns the camera's codec, and whether each episode is copied. The others are encoded in that codec."""
    copyable = _without_unwanted_frames(spans)
    counts = Counter(Codec(*each.codec) for each in copyable if each)
    width, height = feature.size
    codec = DEPTH_CODEC if feature.depth else default_codec(width, height)
    if counts:
        ((usual, count),) = counts.most_common(1)
        if count == len(spans) or (not feature.depth and can_encode(usual, width, height)):
            codec = usual
    return codec, [each is not None and each.codec == codec for each in copyable]


def _without_unwanted_frames(spans: Sequence[VideoSpan | None]) -> list[VideoSpan | None]:
    """Replaces with None each span whose copy would carry a frame that no exported episode has."""
    kept = defaultdict[int, list[VideoSpan]](list)
    for span in sorted(filter(None, spans), key=lambda span: (span.first, span.last)):
        kept[span.file].append(span)

    def is_kept(file: int, pts: int) -> bool:
        after = bisect.bisect_right(kept[file], pts, key=lambda span: span.first)
        return after > 0 and pts <= kept[file][after - 1].last

    return [each if each and all(is_kept(each.file, pts) for pts in each.extra_frames) else None for each in spans]
