"""Makes the layouts of sources that each have a recipe agree, so that they can be written as one dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...formatting import shape_text
from ...loaders.errors import DatasetError, short_list
from .layout import Feature, Layout, Part
from .recipe import Recipe


def agree(layouts: Sequence[Layout], titles: Sequence[str], recipes: Sequence[Recipe]) -> list[str]:
    """Changes the layouts, and returns notes.

    Raises DatasetError unless they agree in all that was chosen, and all that a policy trains on.
    """
    notes, agreed = list[str](), [list[Feature]() for _ in layouts]
    for name in dict.fromkeys(feature.name for layout in layouts for feature in layout.features):
        found = [layout.feature(name) for layout in layouts]
        if difference := next(_differences(name, found, titles, recipes[0]), None):
            for feature, layout, recipe in zip(found, layouts, recipes, strict=True):
                if feature and (recipe.fields or feature.is_camera or feature.is_vector):
                    raise DatasetError("The recipes", *difference)
                if feature:
                    layout.left_out[feature.field] = f"It is not alike in all sources: {difference[0]}."
            continue
        features = _alike(list(filter(None, found)), titles, notes)
        for own, feature in zip(agreed, features, strict=True):
            own.append(feature)
    for layout, features in zip(layouts, agreed, strict=True):
        layout.features = features
    return notes


def _differences(
    name: str, found: Sequence[Feature | None], titles: Sequence[str], recipe: Recipe
) -> Iterator[tuple[str, str]]:
    """Yields each cause with its remedy."""
    first, first_title = next((feature, title) for feature, title in zip(found, titles, strict=True) if feature)
    for feature, title in zip(found, titles, strict=True):
        if feature is None:
            yield f"{first_title} gives {name}, but {title} does not", "Give every source the same features."
        elif _form(feature) != _form(first):
            own, wanted = (f"{each.kind} {shape_text(each.shape)}" for each in (feature, first))
            if own == wanted:
                own, wanted = "of one depth scale", "of another"
            remedy = "Give the recipe a size." if first.is_camera and not first.depth else "Choose fields that match."
            yield f"{name} is {own} in {title}, but {wanted} in {first_title}", remedy
        elif name not in recipe.names and (moved := _moved_names(first, feature)):
            cause = f"{name} has {short_list(moved)} in other places in {title} than in {first_title}"
            yield cause, "List them in the same order for each source. If they are right as they are, give `names`."


def _form(feature: Feature) -> object:
    if feature.is_camera and not feature.depth:
        return feature.size
    return feature.kind, feature.shape, feature.depth


def _has_same_names(one: Feature, other: Feature) -> bool:
    return bool(one.names and len(set(one.names)) == len(one.names) and set(one.names) == set(other.names or ()))


def _moved_names(one: Feature, other: Feature) -> list[str]:
    """Where only some names are shared, neither the names nor the places can be trusted unless they agree."""
    if not one.names or not other.names or _has_same_names(one, other):
        return []
    pairs = zip(one.names, other.names, strict=True)
    return [own for own, theirs in pairs if own != theirs and own in other.names and not own.isdigit()]


def _alike(features: list[Feature], titles: Sequence[str], notes: list[str]) -> list[Feature]:
    first = features[0]
    if first.is_camera and not first.depth:
        is_video = any(each.kind == "video" for each in features)
        shape = (*first.shape[:2], max(each.channels for each in features))
        return [replace(each, kind="video" if is_video else "image", shape=shape) for each in features]
    if first.kind != "numbers":
        return features
    dtype, alike = np.result_type(*(each.dtype for each in features)).name, []
    for feature, title in zip(features, titles, strict=True):
        # The names of unnamed dimensions are their numbers in the source, which say nothing of what they hold.
        is_named = not any(name.isdigit() for name in first.names or ())
        if feature.names != first.names and is_named and _has_same_names(first, feature):
            notes.append(f"{title} orders the dimensions of {first.name} differently, so they are matched by name.")
            feature = _reordered(feature, first.names or ())
        elif feature.names != first.names and len(first.dimensions) > 1:
            own, wanted = (short_list(each.names or ["unnamed ones"], 4) for each in (feature, first))
            notes.append(f"In {first.name}, the dimensions of {title} ({own}) are matched by place with {wanted}.")
        alike.append(replace(feature, dtype=dtype, names=first.names))
    return alike


def _reordered(feature: Feature, names: Sequence[str]) -> Feature:
    origins = [(part.field, each) for part in feature.parts for each in part.dimensions]
    by_name = dict(zip(feature.names or (), origins, strict=True))
    runs = groupby((by_name[name] for name in names), lambda origin: origin[0])
    parts = (Part(field, tuple(each for _, each in run), is_whole=False) for field, run in runs)
    return replace(feature, parts=tuple(parts))
