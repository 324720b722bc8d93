"""One episode's frames and tokens, rebuilt from its rows."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ....errors import DatasetError, ReadWarning
from ....model.episode import Episode, Mark, Scan
from ....model.panels import Block, Panel, Picture, Table
from ....model.signals import Signal
from ....readers import CameraInfo
from ....readers.frames.stacks import stack_camera
from ....readers.steps import Array, LazySteps
from ....readers.tables.columns import flattened, list_lengths
from ...hub_tables import Shards
from .boundaries import Stretch
from .patches import PATCH_SHAPE, PATCHES
from .tokens import find_steps, token_column

TOKEN_COLUMNS = ("input_types", "input_ids", "local_positions", "patch_positions", "loss_mask", "attention_mask")


class TokenStream:
    """Reads the cheap columns at once, and patches only when a frame is asked for."""

    def __init__(self, shards: Shards, stretch: Stretch) -> None:
        self._shards, self._first_row = shards, stretch.rows.start
        self._file = shards.locate(self._first_row)[0].name
        names = ["input_types", "local_positions", "input_ids"]
        table = shards.take(np.array(stretch.rows), names)
        lengths = set(list_lengths(table["input_ids"])[:-1].tolist())
        self._row_length = len(table["input_ids"][0])
        if lengths - {self._row_length}:
            cause = "the rows of this episode differ in length"
            raise DatasetError(self._file, cause, "Check the tokeniser that wrote it.")
        types, positions, ids = (token_column(table, name)[: stretch.tokens] for name in names)
        self.steps = find_steps(types, positions, ids, self._file)
        self.left_over = stretch.tokens - len(self.steps.actions) * self.steps.size
        self._columns = {name: shards.column(name) for name in TOKEN_COLUMNS}
        self._grid = self._find_grid()

    def _find_grid(self) -> tuple[int, int]:
        (top, left), (bottom, right) = self.entries("patch_positions", 0)[0]
        rows, columns = round(1 / (bottom - top)), round(1 / (right - left))
        if rows * columns != self.steps.patches or (top, left) != (0, 0):
            cause = f"patch_positions gives a grid of {rows} × {columns} for {self.steps.patches} patches"
            raise DatasetError(self._file, cause, "Check the tokeniser that wrote it.")
        return rows, columns

    def _pieces(self, tokens: range) -> Iterator[tuple[int, slice]]:
        """Yields the rows that the tokens lie in, and their place in each: a step may straddle two."""
        for row in range(tokens.start // self._row_length, (tokens.stop - 1) // self._row_length + 1):
            start = row * self._row_length
            yield self._first_row + row, slice(max(tokens.start - start, 0), min(tokens.stop - start, self._row_length))

    def entries(self, column: str, step: int) -> list[Any]:
        """Returns a column's stored entries for the tokens of one step."""
        pieces = self._pieces(self.steps.tokens_of(step))
        return [entry for row, part in pieces for entry in flattened(self._columns[column](row))[part].to_pylist()]

    def patches(self, step: int) -> Array:
        pieces = self._pieces(self.steps.tokens_of(step)[: self.steps.patches])
        return np.concatenate([PATCHES.row(*self._shards.locate(row))[part] for row, part in pieces])

    def stack(self, step: int) -> Array:
        """Returns the step's four screens, oldest first."""
        (rows, columns), (planes, height, width) = self._grid, PATCH_SHAPE
        tiles = self.patches(step).reshape(rows, columns, planes, height, width)
        return tiles.transpose(2, 0, 3, 1, 4).reshape(planes, rows * height, columns * width)

    def joins(self, steps: range) -> list[Mark]:
        """Marks where games are joined. Within a game, each stack is the last one moved on by a screen."""
        stacks = ((step, self.patches(step)) for step in range(max(steps.start - 1, 0), steps.stop))
        marks = []
        for (_, before), (step, stack) in pairwise(stacks):
            if not np.array_equal(stack[:, :-1], before[:, 1:]):
                is_start = (stack == stack[:, :1]).all()
                cause = "a game starts here, after a prompt or another game" if is_start else "a join, or a lost life"
                marks.append(Mark(step, f"The frames do not follow on: {cause}"))
        return marks

    def token_view(self, action_names: list[str] | None, step: int) -> list[Block]:
        tokens, patches = self.steps.tokens_of(step), self.steps.patches
        action = int(self.steps.actions[step])
        meanings = [
            *(f"patch {index}" for index in range(patches)),
            "separator",
            action_names[action] if action_names else f"action {action}",
        ]
        places = [f"{self._first_row + token // self._row_length}:{token % self._row_length}" for token in tokens]
        stored = [list(map(_entry_text, self.entries(column, step))) for column in TOKEN_COLUMNS]
        rows = list(zip(meanings, places, *stored, strict=True))
        # The separator and the action come first, as they are what changes.
        table = Table(["token", "row:column", *TOKEN_COLUMNS], rows[patches:] + rows[:patches])
        return [Picture(self.stack(step)[-1], "Patches of the newest plane", self._grid), table]

    def as_episode(self, episode_id: int, action: Signal, warnings: list[ReadWarning]) -> Episode:
        count, (rows, columns) = len(self.steps.actions), self._grid
        info = CameraInfo(columns * PATCH_SHAPE[2], rows * PATCH_SHAPE[1], f"{rows} × {columns} patches")
        extras = {name: LazySteps(count, partial(self.entries, name)) for name in TOKEN_COLUMNS}
        return Episode(
            id=episode_id,
            length=count,
            signals={"action": action},
            cameras={"observation": stack_camera(LazySteps(count, self.stack), info)},
            extras={"patches": LazySteps(count, self.patches)} | extras,
            metadata={
                "first_row": self._first_row,
                "tokens_per_step": self.steps.size,
                "action_id_shift": self.steps.shift,
            },
            scan=Scan("joins", self.joins),
            panels=[Panel("Tokens", "beside", LazySteps(count, partial(self.token_view, action.categories)))],
            read_warnings=warnings,
        )


def _entry_text(entry: Any) -> str:
    if isinstance(entry, list):
        return " ".join(f"({', '.join(f'{side:.2f}' for side in corner)})" for corner in entry)
    return "null" if entry is None else str(entry).lower()
