"""GR00T's meta/modality.json, which names the parts of the state and the action, the cameras and the task."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, count, groupby
from typing import Any

from .layout import CAMERA_PREFIX, INDEX_COLUMNS, Feature, Layout, dimension_name
from .plan import Plan
from .vectors import VECTORS

Section = dict[str, dict[str, Any]]

COLUMNS = {str(role): name for role, name in VECTORS.items()}
"""An entry of these sections is about this column, unless it has an `original_key`."""
TASK = "human.task_description"


def modality_of(plan: Plan) -> dict[str, Any] | None:
    """Returns the source's own modality, as it holds for the exported features. For v2.1, what it lacks is added."""
    modality, layout = _first_stored(plan)
    for name in COLUMNS:
        if isinstance(modality.get(name), dict):
            modality[name] = dict(_carried_parts(_entries(modality, name), COLUMNS[name], layout))
    for name, prefix in ("video", CAMERA_PREFIX), ("annotation", "annotation."):
        if isinstance(modality.get(name), dict):
            modality[name] = dict(_carried_columns(_entries(modality, name), prefix, layout))
    if plan.recipe.is_v2:
        _complete(modality, layout, is_for_training=plan.recipe.trainer == "gr00t")
    return modality or None


def _first_stored(plan: Plan) -> tuple[dict[str, Any], Layout]:
    """Returns a copy of the first source's modality that there is, with that source's layout."""
    for choice, layout in zip(plan.choices, plan.layouts, strict=True):
        if choice.pieces and isinstance(stored := choice.dataset.metadata.get("modality"), dict):
            return dict(stored), layout
    return {}, plan.layout


def covering_parts(section: Section, feature: Feature) -> list[str]:
    """Returns the keys of parts that hold each of the vector's dimensions once, in order."""
    return [key for key, _ in _without_overlaps(section, feature)]


def _entries(modality: dict[str, Any], name: str) -> Section:
    section = modality[name] if isinstance(modality.get(name), dict) else {}
    return {key: entry if isinstance(entry, dict) else {} for key, entry in section.items()}


def _carried_parts(section: Section, usual: str, layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the entries whose dimensions are all exported, side by side and in their order, at their new places."""
    features = sorted(layout.of_kind("numbers"), key=lambda feature: feature.name != usual)
    origins = [feature.origins for feature in features]
    for key, entry in section.items():
        field, start, end = entry.get("original_key") or usual, entry.get("start"), entry.get("end")
        if not (isinstance(start, int) and isinstance(end, int) and start < end):
            continue
        for feature, own in zip(features, origins, strict=True):
            first = own.index((field, start)) if (field, start) in own else len(own)
            found = own[first : first + end - start]
            if len(found) == end - start and found == [(field, column) for column in range(start, end)]:
                placed = entry | {"start": first, "end": first + len(found), "original_key": feature.name}
                if feature.name == usual and entry.get("original_key") != usual:
                    del placed["original_key"]
                yield key, placed
                break


def _carried_columns(section: Section, prefix: str, layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the entries whose column is exported, with its new name."""
    renamed = {each.field: each.name for each in layout.features if len(each.parts) == 1 and each.parts[0].is_whole}
    renamed |= {name: name for name in INDEX_COLUMNS}
    for key, entry in section.items():
        column = str(entry.get("original_key") or prefix + key)
        if name := renamed.get(column):
            is_implied = name == column and prefix != CAMERA_PREFIX
            yield key, entry if is_implied else entry | {"original_key": name}


def _complete(modality: dict[str, Any], layout: Layout, *, is_for_training: bool) -> None:
    for name, column in COLUMNS.items():
        modality[name] = section = _entries(modality, name)
        feature = layout.feature(column)
        if feature and (is_for_training or not section or not all(part.is_whole for part in feature.parts)):
            _add_other_parts(section, feature, name)
    modality["video"] = video = _entries(modality, "video")
    for camera in layout.cameras:
        if all(entry["original_key"] != camera.name for entry in video.values()):
            video[_free_key(camera.name.removeprefix(CAMERA_PREFIX), video)] = {"original_key": camera.name}
    modality["annotation"] = annotation = _entries(modality, "annotation")
    if is_for_training or not annotation:
        annotation[TASK] = {"original_key": "task_index"}


def _without_overlaps(section: Section, feature: Feature) -> Iterator[tuple[str, range]]:
    """Yields parts of the vector in order. Of two that begin together, it takes the shorter."""
    own = {key: entry for key, entry in section.items() if entry.get("original_key", feature.name) == feature.name}
    done = 0
    for start, end, key in sorted((entry["start"], entry["end"], key) for key, entry in own.items()):
        if start >= done:
            yield key, range(start, end)
            done = end


def _add_other_parts(section: Section, feature: Feature, whole: str) -> None:
    """Gives a part to each run of dimensions that has none, which is named after its group or else its field."""
    names: list[str | None] = []
    for part in feature.parts:
        name = dimension_name(part.field, None) if len(set(feature.fields)) > 1 else whole
        group_of = {place: group for group, span in part.groups for place in span}
        names += (group_of.get(place, name) for place in range(part.width))
    for _, span in _without_overlaps(section, feature):
        names[span.start : span.stop] = [None] * len(span)
    for own, run in groupby(range(len(names)), names.__getitem__):
        if own is not None:
            places = list(run)
            section[_free_key(own, section)] = {"start": places[0], "end": places[-1] + 1}


def _free_key(name: str, taken: Collection[str]) -> str:
    """GR00T splits its keys at dots."""
    key = re.sub(r"\W+", "_", name).strip("_") or "part"
    return next(each for each in chain([key], (f"{key}_{number}" for number in count(2))) if each not in taken)
