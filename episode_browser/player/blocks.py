"""Each step's texts, extras and panels as JSON, which web/player/blocks.js draws."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..loaders.errors import DatasetError, RemoteError, malformed_as_error
from ..loaders.model import Episode, naming, panels
from ..loaders.readers import LazySteps
from .details import as_blocks, describe
from .pictures import thumbnail


@dataclass(frozen=True)
class StepField:
    name: str
    places: tuple[str, ...]
    """Where the page shows it: "above" or "beside" the cameras, or among the "data"."""
    steps: Sequence[Sequence[panels.Block]]


def step_fields(episode: Episode) -> list[StepField]:
    def stored(name: str, places: tuple[str, ...], values: Sequence[Any]) -> StepField:
        return StepField(
            name, places, LazySteps(len(episode), lambda step: as_blocks(values[step], are_masks=naming.is_mask(name)))
        )

    task = episode.texts.get(episode.task_text or "")
    covered = {name for panel in episode.panels for name in panel.covers}
    return [
        *(
            stored(name, ("data",) if texts == task or name in covered else ("beside", "data"), texts)
            for name, texts in episode.texts.items()
        ),
        *(stored(name, ("data",), values) for name, values in episode.extras.items()),
        *(StepField(panel.title, (panel.place,), panel.steps) for panel in episode.panels),
    ]


class BlockWriter:
    """Sends each distinct picture once: a history window or an example recurs from step to step."""

    def __init__(self) -> None:
        self.pictures: list[str] = []
        self._numbers: dict[tuple[object, ...], int] = {}

    def write(self, block: panels.Block | panels.Swatch) -> object:
        match block:
            case panels.Picture(pixels, caption, grid):
                key = pixels.shape, pixels.tobytes()
                if key not in self._numbers:
                    self._numbers[key] = len(self.pictures)
                    kind, data = thumbnail(pixels)
                    self.pictures.append(f"data:image/{kind};base64,{base64.b64encode(data).decode()}")
                number, (height, width) = self._numbers[key], pixels.shape[:2]
                return {"picture": number, "caption": caption, "grid": grid, "width": width, "height": height}
            case panels.Swatch(colour):
                return {"swatch": colour}
            case panels.Line(parts):
                return {"line": list(map(self.write, parts))}
            case panels.Message(speaker, parts):
                return {"speaker": speaker, "parts": list(map(self.write, filter(None, parts)))}
            case panels.Table(headings, rows):
                return {"headings": list(headings), "rows": [list(map(self.write, row)) for row in rows]}
        return describe(block)


def step_details(fields: Sequence[StepField], steps: Sequence[int]) -> str:
    writer = BlockWriter()

    def blocks(field: StepField, step: int) -> list[object]:
        try:
            with malformed_as_error(field.name, f"step {step}"):
                return list(map(writer.write, field.steps[step]))
        except RemoteError:  # the browser asks again
            raise
        except DatasetError as error:
            return [str(error)]

    details = [{"step": step, "fields": [blocks(field, step) for field in fields]} for step in steps]
    return json.dumps({"steps": details, "pictures": writer.pictures})
