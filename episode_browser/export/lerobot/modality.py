"""GR00T's meta/modality.json, which names the parts of the state and the action, the cameras and the task."""

import re
from typing import Any

from .layout import CAMERA_PREFIX, INDEX_COLUMNS, Feature, Layout, dimension_name
from .plan import Plan
from .vectors import VECTORS


def modality_of(plan: Plan) -> dict[str, Any] | None:
    """Returns the source's own modality, with the export's names. For v2.1, what it lacks is generated."""
    given = (choice.dataset.metadata.get("modality") for choice in plan.choices if choice.pieces)
    stored = next((each for each in given if isinstance(each, dict)), None)
    generated = _generated(plan.layout) if plan.recipe.is_v2 else {}
    return generated | _carried_over(stored or {}, plan.layout) or None


def _generated(layout: Layout) -> dict[str, Any]:
    cameras = {_key(each.name.removeprefix(CAMERA_PREFIX)): {"original_key": each.name} for each in layout.cameras}
    vectors = {str(role): _parts(layout.feature(name), str(role)) for role, name in VECTORS.items()}
    return vectors | {"video": cameras, "annotation": {"human.task_description": {"original_key": "task_index"}}}


def _parts(feature: Feature | None, whole: str) -> dict[str, dict[str, int]]:
    parts, start = {}, 0
    for part in feature.parts if feature else ():
        name = dimension_name(part.field, None) if feature and len(feature.parts) > 1 else whole
        for own, span in part.groups or [(name, range(part.width))]:
            key = _key(own)
            while key in parts:
                key += "_"
            parts[key] = {"start": start + span.start, "end": start + span.stop}
        start += part.width
    return parts


def _key(name: str) -> str:
    """GR00T splits its keys at dots."""
    return re.sub(r"\W+", "_", name).strip("_")


def _carried_over(stored: dict[str, Any], layout: Layout) -> dict[str, Any]:
    """Renames the columns, and drops the entries whose column is not exported."""
    renamed = {each.field: each.name for each in layout.features if len(each.parts) == 1 and each.parts[0].is_whole}
    renamed |= {name: name for name in INDEX_COLUMNS}
    defaults = {str(role): name for role, name in VECTORS.items()}
    defaults |= {"video": CAMERA_PREFIX + "{}", "annotation": "annotation.{}"}
    carried = dict(stored)
    for section, default in defaults.items():
        if isinstance(stored.get(section), dict):
            carried[section] = {}
            for alias, given in stored[section].items():
                entry = given if isinstance(given, dict) else {}
                column = str(entry.get("original_key") or default.format(alias))
                if name := renamed.get(column):
                    is_implied = name == column and section != "video"
                    carried[section][alias] = entry if is_implied else entry | {"original_key": name}
    return carried
