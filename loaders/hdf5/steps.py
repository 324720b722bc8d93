"""What the layouts share: turning the arrays of one group into an episode's fields."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from .. import limits
from ..arrays import Assembly
from ..cache import MB
from ..errors import DatasetError, Flaw
from ..model import Field
from .file import HdfFile
from .nodes import Node


def repeats_observations(name: str) -> bool:
    return name.partition("/")[0] in ("next_obs", "next_observations")


def count_steps(file: HdfFile, arrays: Mapping[str, Node], name: str) -> int:
    """By the array of actions, or the first of them."""
    node = next((node for path, node in arrays.items() if f"{path}/".startswith(f"{name}/")), None)
    if node and node.problem and not node.shape:
        raise DatasetError(file.name, *node.problem)
    if node is None or not node.shape:
        raise DatasetError(file.name, f"the episode has no array named {name}", "Check how it was recorded.")
    return node.shape[0]


def assemble(
    file: HdfFile,
    arrays: Mapping[str, Node],
    span: range,
    is_per_step: Callable[[str, Node], bool],
    expected_rows: Callable[[str], int | None] = lambda _: None,
) -> Assembly:
    limits.STEPS.check(len(span), file.name, "the episode")
    assembly = Assembly(span)
    stored = {name: file.stored(name, node) for name, node in arrays.items() if node.shape and is_per_step(name, node)}
    for name, array in stored.items():
        if array.kind == "signal" and not repeats_observations(name):
            file.expect(arrays[name], span, at_once=64 * MB)
    for name, node in arrays.items():
        if name in stored:
            assembly.add(stored[name], expected_rows(name), as_extra=repeats_observations(name))
        elif node.problem:
            assembly.warnings.append(Flaw(str(DatasetError(file.name, *node.problem))))
        else:
            assembly.metadata[name] = file.value(node)
    return assembly


def schema_of(file: HdfFile, arrays: Mapping[str, Node], is_per_step: Callable[[str, Node], bool]) -> list[Field]:
    return [
        file.stored(name, node).as_field(is_extra=repeats_observations(name))
        if node.shape and is_per_step(name, node)
        else Field(name, "metadata", "not read" if node.problem else node.dtype.name, node.shape)
        for name, node in arrays.items()
    ]


def with_json_read(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Objects that are stored as JSON in a string, as objects. They are only ever shown."""
    found = dict(attributes)
    for name, value in attributes.items():
        if isinstance(value, str) and value.lstrip().startswith("{"):
            with suppress(RecursionError, ValueError):
                found[name] = json.loads(value)
    return found
