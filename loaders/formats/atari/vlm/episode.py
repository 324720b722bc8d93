"""One episode's rows: texts and numbers at once, pictures and states when they are shown."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ....model.episode import Episode
from ....model.panels import Block, Line, Message, Panel, Picture
from ....model.signals import Role, Signal
from ....readers import EncodedCamera
from ....readers.frames.stills import decode_image
from ....readers.steps import Array, LazySteps
from ....readers.tables.columns import cells, strings
from ...hub_tables import Shards

SPOKEN = ("system", "problem", "answers", "action")
IMAGE_TAG = "<image>"
LARGE_COLUMNS = ("images", "examples", "prev_state", "current_state")


class Rows:
    def __init__(self, shards: Shards, numbers: Array) -> None:
        self._shards, self._numbers = shards, numbers
        self._large = {name: shards.column(name) for name in LARGE_COLUMNS if name in shards.schema.names}
        self._small = shards.take(numbers, [name for name in shards.schema.names if name not in self._large])

    def as_episode(self, episode_id: int, actions: list[str], reward_role: Role) -> Episode:
        steps = len(self._numbers)
        texts: dict[str, Sequence[str]] = {}
        extras: dict[str, Sequence[Any]] = {}
        for name, column in zip(self._small.column_names, self._small.columns, strict=True):
            if name == "action":
                texts[name] = strings(column.cast("string")) or []
            elif column.type.num_fields == 0 and (lines := strings(column)) is not None:
                texts[name] = lines
            else:
                extras[name] = cells(column)
        extras |= {name: LazySteps(steps, partial(self._decoded, name)) for name in self._large}
        rewards = [_as_list(cell) for cell in self._small["reward"].to_pylist()]
        latest = np.array([window[-1] if window else None for window in rewards], np.float64).astype(np.float32)
        panels = [
            Panel("Conversation", "beside", LazySteps(steps, self._conversation), SPOKEN),
            Panel("History", "beside", LazySteps(steps, self._history)),
        ]
        if "examples" in self._large:
            panels.append(Panel("Examples", "beside", LazySteps(steps, self._examples)))
        return Episode(
            id=episode_id,
            length=steps,
            signals={
                "action": Signal(
                    np.array([actions.index(name) for name in texts["action"]]), Role.ACTION, categories=actions
                ),
                "reward": Signal(latest, reward_role, names=["reward[-1]"]),
            },
            cameras={"observation": EncodedCamera(LazySteps(steps, self._newest_image), self._file(0), "images")},
            texts=texts,
            extras=extras,
            panels=panels,
            held_bytes=2 * self._small.nbytes,
        )

    def _file(self, step: int) -> str:
        return self._shards.locate(int(self._numbers[step]))[0].name

    def _stored(self, column: str, step: int) -> Any:
        return self._large[column](int(self._numbers[step]))[0].as_py()

    def _newest_image(self, step: int) -> bytes | None:
        images = _as_list(self._stored("images", step))
        newest = images[-1] if images else None
        return newest.get("bytes") if isinstance(newest, dict) else newest

    def _decoded(self, column: str, step: int) -> Any:
        """Returns the stored value, with every image in it as pixels."""

        def decode(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(decode, value))
            if isinstance(value, dict) and isinstance(value.get("bytes"), bytes):
                return decode_image(value["bytes"], self._file(step), f"an image of {column} at step {step}")
            return {key: decode(item) for key, item in value.items()} if isinstance(value, dict) else value

        return decode(self._stored(column, step))

    def _conversation(self, step: int) -> list[Block]:
        def said(column: str) -> str:
            values = _as_list(self._small[column][step].as_py()) if column in self._small.column_names else []
            return "\n".join(map(str, values))

        pictures = list(_strip(self._decoded("images", step)).parts)
        first, *rest = said("problem").split(IMAGE_TAG)
        parts: list[str | Picture] = [first]
        for text in rest:
            parts += [pictures.pop(0) if pictures else f"{IMAGE_TAG} (no image is stored for it)", text]
        messages = [
            Message("system", [said("system")]),
            Message("problem", parts),
            Message("other images", pictures),
            Message("answer", [said("answers")]),
            Message("action taken", [said("action")]),
        ]
        return [message for message in messages if any(message.parts)]

    def _history(self, step: int) -> list[Block]:
        actions, rewards = (_as_list(self._small[name][step].as_py()) for name in ("last_action", "reward"))
        return [
            f"last_action: {', '.join(map(str, actions)) or 'none'}",
            f"reward: {', '.join('null' if value is None else f'{value:g}' for value in rewards) or 'none'}",
        ]

    def _examples(self, step: int) -> list[Block]:
        blocks: list[Block] = []
        for example in _as_list(self._decoded("examples", step)):
            values = list(example.values()) if isinstance(example, dict) else [example]
            for value in sorted(values, key=lambda value: isinstance(value, str)):
                blocks.append(_strip(value) if isinstance(value, list) else str(value))
        return blocks


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _strip(images: Any) -> Line:
    return Line([Picture(item) if isinstance(item, np.ndarray) else "(no image)" for item in _as_list(images)])
