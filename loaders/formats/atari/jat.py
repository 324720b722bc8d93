"""JAT's raw datasets: one row an episode, each column a list with an entry for every step."""

import numpy as np
import pyarrow as pa

from ...errors import NO_STEPS, DatasetError, counted
from ...model.dataset import Field, FieldKind
from ...model.digest import DigestScope
from ...model.episode import Episode
from ...model.signals import Role, Signal
from ...readers import BrokenCamera, Camera, EncodedCamera
from ...readers.frames.stacks import stack_camera
from ...readers.steps import Array, LazySteps
from ...readers.tables.columns import cells, flattened, is_list, numbers, strings
from ...sources import Pinned
from ..builder import EpisodeBuilder
from ..hub_tables import Table, TableDataset
from .actions import action_names, minimal_actions

IMAGES, MISSION = "image_observations", "text_observations"
SIGNALS = {
    "continuous_observations": ("observation", Role.STATE),
    "discrete_observations": ("observation", Role.STATE),
    "continuous_actions": ("action", Role.ACTION),
    "discrete_actions": ("action", Role.ACTION),
    "rewards": ("reward", Role.REWARD),
}


class JatDataset(TableDataset):
    format, title = "jat", "JAT"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._number_episodes(len(self.shards))
        self._names: dict[str, str] = {IMAGES: "observation"}
        for column, (name, _) in SIGNALS.items():
            if column in self.shards.schema.names and name not in (self._names.get(other) for other in SIGNALS):
                self._names[column] = name
        self.schema = [self._field(column) for column in self.shards.schema]

    def _field(self, column: pa.Field) -> Field:
        kinds: dict[str, FieldKind] = {IMAGES: "camera", MISSION: "text"}
        kind = kinds.get(column.name, "signal" if column.name in SIGNALS else "extra")
        item, sides = column.type, 0
        while is_list(item):
            item, sides = item.value_type, sides + 1
        role = SIGNALS[column.name][1] if column.name in SIGNALS else None
        dtype, about = "image" if kind == "camera" else str(item), f"The column {column.name}."
        return Field(self._names.get(column.name, column.name), kind, dtype, (None,) * (sides - 1), None, about, role)

    def listed_files(self) -> list[str]:
        return self._files_at(range(len(self)))

    def _read(self, position: int, files: Pinned) -> Episode:
        row = self.shards.take(np.array([position]), [name for name in self.shards.schema.names if name != IMAGES])
        steps = len(flattened(row["rewards"]))
        parts = EpisodeBuilder(DigestScope())
        parts.warnings += self._renumbering(position)
        if not steps:
            parts.warnings.append(NO_STEPS)
        for column in row.column_names:
            name = self._names.get(column, column)
            items = flattened(row[column]) if is_list(row[column].type) else None
            if items is None or len(items) != steps:
                parts.metadata[column] = row[column][0].as_py()
                if items and (column in SIGNALS or column == MISSION):
                    entries = counted(len(items), "entry", "entries")
                    text = f"{column} has {entries} for {counted(steps, 'reward')}, so it is under Metadata."
                    parts.warn(text, "length-mismatch")
            elif not steps:
                continue
            elif (values := numbers(items)) is not None:
                parts.signals[name] = self._signal(column, values)
            elif (lines := strings(items)) is not None:
                parts.texts[name] = lines
            else:
                parts.extras[name] = cells(items)
        parts.cameras = self._cameras(position, steps)
        return parts.build(position, steps, MISSION if MISSION in parts.texts else None)

    def _signal(self, column: str, values: Array) -> Signal:
        role = SIGNALS[column][1] if column in SIGNALS else Role.OTHER
        is_numbered = column == "discrete_actions" and values.ndim == 1 and values.dtype.kind in "iu"
        return Signal(values, role, categories=action_names(self.names, int(values.max())) if is_numbered else None)

    def _cameras(self, position: int, steps: int) -> dict[str, Camera]:
        if IMAGES not in self.shards.schema.names or not steps:
            return {}
        cell, file = self.shards.column(IMAGES), self.shards.locate(position)[0].name

        def image_at(step: int) -> bytes | None:
            images = cell(position)[0].values or ()
            if len(images) < steps:
                cause = f"row {position} has {counted(len(images), 'image')} for {counted(steps, 'step')}"
                raise DatasetError(file, cause)
            stored = images[step].as_py()
            return stored.get("bytes") if isinstance(stored, dict) else stored

        images = EncodedCamera(LazySteps(steps, image_at), file, IMAGES)
        if "discrete_actions" not in self.shards.schema.names:
            return {"observation": images}

        def stack_at(step: int) -> Array:
            pixels = images[step]
            if pixels.shape[2:] != (4,):
                raise DatasetError(file, f"the image of step {step} is not a stack of four frames")
            return pixels.transpose(2, 0, 1)

        try:
            is_stack = any(map(minimal_actions, self.names)) or images[0].shape[2:] == (4,)
        except DatasetError as error:
            return {"observation": BrokenCamera(steps, error)}
        # Atari's four channels are the last four screens, so the newest is what a viewer takes for alpha.
        return {"observation": stack_camera(LazySteps(steps, stack_at)) if is_stack else images}
