"""What the layouts share: turning the arrays of one group into an episode's fields."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

from ... import limits
from ...errors import DatasetError, counted, suppress_damage
from ...model.dataset import Field
from ...readers.hdf5.file import HdfFile
from ...readers.hdf5.nodes import Node
from ..inference.assembly import Assembly, Stored, repeats_observations
from ..inference.lengths import Fit, fits

OUTCOMES = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}

NodeTest = Callable[[str, Node], bool]
Nodes = Mapping[str, Node]


def stored_array(file: HdfFile, name: str, node: Node) -> Stored:
    problem = node.problem and DatasetError(file.name, *node.problem)
    return Stored(name, file.name, node.shape, node.dtype, partial(file.rows, node), node.holds, problem)


def _stored_arrays(file: HdfFile, arrays: Nodes, is_wanted: NodeTest) -> dict[str, Stored]:
    wanted = {name: node for name, node in arrays.items() if node.shape and is_wanted(name, node)}
    return {name: stored_array(file, name, node) for name, node in wanted.items()}


def count_steps(file: HdfFile, arrays: Nodes, name: str) -> int:
    """Returns the rows of the array `name`, or of the first array in the group of that name."""
    node = next((node for path, node in arrays.items() if f"{path}/".startswith(f"{name}/")), None)
    if node and node.problem and not node.shape:
        raise DatasetError(file.name, *node.problem)
    if node is None or not node.shape:
        raise DatasetError(file.name, f"the episode has no array named {name}", "Check how it was recorded.")
    return node.shape[0]


def assemble(
    file: HdfFile,
    arrays: Nodes,
    span: range,
    is_per_step: NodeTest,
    expected_rows: Callable[[str], int | None] = lambda _: None,
) -> Assembly:
    limits.STEPS.check(len(span), file.name, "the episode")
    assembly = Assembly(span)
    stored = _stored_arrays(file, arrays, is_per_step)
    signals = [name for name, array in stored.items() if array.kind == "signal" and not repeats_observations(name)]
    file.expect_all([arrays[name] for name in signals], span)
    for name, node in arrays.items():
        if name in stored:
            assembly.add(stored[name], expected_rows(name), as_extra=repeats_observations(name))
        elif node.problem:
            assembly.warnings.append(DatasetError(file.name, *node.problem).as_warning())
        else:
            assembly.metadata[name] = file.value(node)
    return assembly


def assemble_group(
    file: HdfFile, arrays: Nodes, actions: str, is_array: NodeTest, other_episode: Callable[[], Nodes]
) -> Assembly:
    """Assembles an episode that has its arrays to itself, and whose array `actions` counts its steps."""
    steps, stored = count_steps(file, arrays, actions), _stored_arrays(file, arrays, is_array)

    @cache
    def is_per_step_in_other() -> dict[str, bool]:
        with suppress_damage():  # reported when that episode is opened
            others = other_episode()
            rows = count_steps(file, others, actions)
            return {name: node.shape[:1] == (rows,) for name, node in others.items()}
        return {}

    fit = fits(stored, steps, lambda name: is_per_step_in_other().get(name))
    aside = {name for name in fit if fit[name] in (Fit.APART, Fit.DOUBTFUL, Fit.UNALIGNED)}
    assembly = assemble(
        file,
        arrays,
        range(steps),
        lambda name, _: name in stored and name not in aside,
        lambda name: steps + 1 if fit[name] is Fit.FINAL else steps,
    )
    for name, array in stored.items():
        found = f"{file.name}: {name} has {counted(array.shape[0], 'row')} for {counted(steps, 'step')}"
        if name in aside:
            assembly.keep_in_digest(array)
        if fit[name] is Fit.FINAL and not repeats_observations(name):
            assembly.add_final(array)
        elif fit[name] is Fit.UNALIGNED:
            assembly.warn(
                f"{found}. Its rows cannot be matched to the steps, so it is under Metadata.", "length-mismatch"
            )
        elif fit[name] is Fit.DOUBTFUL:
            assembly.warn(f"{found}, so it is under Metadata. It has its own clock, or has lost rows.")
    return assembly


def schema_of_group(file: HdfFile, arrays: Nodes, actions: str, is_array: NodeTest) -> list[Field]:
    """Returns the fields of one episode, whose array `actions` counts its steps."""
    stored = _stored_arrays(file, arrays, is_array)
    fit: dict[str, Fit] = {}
    with suppress(DatasetError):  # reported when that episode is opened
        fit = fits(stored, count_steps(file, arrays, actions), lambda _: None)
    return schema_of(file, arrays, lambda name, _: name in stored and fit.get(name) not in (Fit.APART, Fit.DOUBTFUL))


def outcome_in(attributes: Mapping[str, Any]) -> bool | None:
    """Reads an episode's `success` attribute, which may be a truth value, 0 or 1, or either as text."""
    stored = next((value for name, value in attributes.items() if name.lower() in ("success", "is_success")), None)
    return OUTCOMES.get(str(stored).strip("[]").lower())


def schema_of(file: HdfFile, arrays: Nodes, is_per_step: NodeTest) -> list[Field]:
    return [
        stored_array(file, name, node).as_field(is_extra=repeats_observations(name))
        if node.shape and is_per_step(name, node)
        else Field(name, "metadata", "not read" if node.problem else node.dtype.name, node.shape)
        for name, node in arrays.items()
    ]


def with_json_read(attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the attributes, with each text that holds a JSON object parsed."""
    found = dict(attributes)
    for name, value in attributes.items():
        if isinstance(value, str) and value.lstrip().startswith("{"):
            with suppress(RecursionError, ValueError):
                found[name] = json.loads(value)
    return found
