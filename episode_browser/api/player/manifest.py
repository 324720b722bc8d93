"""All that the player is told about an episode up front. web/types.js describes the same shape."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from operator import call

import numpy as np

from ..for_json import Json, is_wide, number, precision_of
from ..library import OpenEpisode
from ..links import Address
from ..loaders import Camera, CameraInfo, Dataset, DatasetError, Episode, PictureKind, Role, Signal
from ..settings import LAUNCH
from ..summary import declared_as, file_stem, format_name, shape_text
from .blocks import BlockWriter, step_fields
from .details import metadata_rows
from .groups import MAX_PLOTTED_WIDTH, is_plottable, is_shown_at_first, plot_groups
from .pictures import depth_colours, depth_range, is_pixel_art

NEIGHBOURS = 100  # each way, so that `]` can be pressed faster than episodes load
MAX_MARKS = 200
DECLARED_STATISTICS = ("min", "max", "mean", "std")


def manifest(address: Address, dataset: Dataset, opened: OpenEpisode) -> Json:
    episode = opened.episode
    position = dataset.position_of(episode.id)
    dataset_warnings = list(dataset.warnings)
    parts: list[Callable[[], Json]] = [
        episode.inspect_cameras,
        partial(_declared, dataset, episode, episode.id, dataset_warnings),
        partial(_declared, dataset, episode, None, dataset_warnings),
    ]
    infos, of_episode, of_dataset = dataset.files.each(call, parts)
    cameras = [_camera(name, camera, infos[name]) for name, camera in episode.cameras.items()]
    return {
        "address": address.query(episode.id),
        "fileStem": file_stem(dataset),
        "id": episode.id,
        "position": position,
        "count": len(dataset),
        "neighbours": dataset.episode_ids[max(position - NEIGHBOURS, 0) : position + NEIGHBOURS + 1],
        "length": len(episode),
        "fps": episode.fps,
        "error": opened.error and str(opened.error),
        "tasks": _task_runs(episode),
        "cameras": cameras,
        "signals": [_signal(name, signal) for name, signal in episode.signals.items()],
        "clock": _clock(episode),
        "groups": [asdict(group) for group in plot_groups(episode.signals)],
        "fields": [{"name": field.name, "places": field.places} for field in step_fields(episode)],
        "descriptions": {field.name: field.description for field in dataset.schema if field.description},
        "unit": dataset.unit,
        "notes": dataset.notes + dataset.files.remarks(),
        "isRemote": dataset.files.is_remote,
        "isShared": LAUNCH.is_shared,
        "success": episode.success,
        "scanFor": episode.scan and episode.scan.looking_for,
        "marks": [asdict(mark) | {"fault": False} for mark in episode.marks[:MAX_MARKS]],
        "declared": {"episode": of_episode, "dataset": of_dataset},
        "metadata": _metadata(dataset, episode),
        "schema": _schema(dataset, episode, infos),
        "warnings": {
            "episode": [str(opened.error)] * bool(opened.error) + episode.warnings,
            "dataset": dataset_warnings,
        },
    }


def _task_runs(episode: Episode) -> list[Json]:
    tasks = episode.texts[episode.task_text] if episode.task_text else []
    runs = [{"step": step, "text": task} for step, task in enumerate(tasks) if step and task != tasks[step - 1]]
    return [{"step": 0, "text": episode.task}, *runs]


def _metadata(dataset: Dataset, episode: Episode) -> Json:
    named = dict(episode.metadata)
    for field in dataset.schema:
        value = named.get(field.name)
        if field.kind == "metadata" and field.labels and isinstance(value, int) and 0 <= value < len(field.labels):
            named[field.name] = f"{field.labels[value]} ({value})"
    about_dataset = {"location": dataset.location, "format": format_name(dataset)}
    about_dataset |= ({"commit": dataset.revision} if dataset.revision else {}) | dataset.metadata
    writer = BlockWriter()
    tables = {
        scope: [(name, list(map(writer.write, blocks))) for name, blocks in metadata_rows(values)]
        for scope, values in (("episode", named), ("dataset", about_dataset))
    }
    return {**tables, "pictures": writer.pictures}


def _camera(name: str, camera: Camera, info: CameraInfo | DatasetError) -> Json:
    if isinstance(info, DatasetError):
        return {"name": name, "error": {"cause": info.cause, "message": str(info)}}
    described: Json = {"name": name, "width": info.width, "height": info.height, "warnings": info.warnings}
    if camera.kind is PictureKind.DEPTH:
        low, high = depth_range(camera)
        described["scale"] = {"low": low, "high": high, "unit": camera.unit, "colours": depth_colours()}
    return described | {
        "isColour": camera.kind is PictureKind.COLOUR,
        "pixelated": is_pixel_art(camera),
        "variants": list(camera.variants),
    }


def _signal(name: str, signal: Signal) -> Json:
    plottable = is_plottable(signal)
    return {
        "name": name,
        "role": signal.role,
        "width": signal.width,
        "type": {"b": "boolean", "i": "integer", "u": "integer"}.get(signal.values.dtype.kind, "real"),
        "precision": precision_of(signal.values.dtype),
        "isWide": is_wide(signal.values),
        "isSigned": signal.values.dtype.kind != "u",
        "categories": signal.categories,
        "bounds": signal.bounds and [list(map(number, side)) for side in signal.bounds],
        "plottable": plottable,
        "shown": plottable and is_shown_at_first(signal),
    }


def _clock(episode: Episode) -> str | None:
    """The signal that gives each step's time, if one is in seconds and always advances."""
    for name, signal in episode.signals.items():
        if signal.role is Role.TIME and signal.width == 1 and len(episode) > 1:
            periods = np.diff(signal.values.ravel().astype(np.float64))
            advances = np.isfinite(periods).all() and (periods > 0).all()
            if advances and (episode.fps is None or 0.1 < np.median(periods) * episode.fps < 10):
                return name
    return None


def _declared(dataset: Dataset, episode: Episode, episode_id: int | None, warnings: list[str]) -> Json:
    try:
        declared = dataset.declared_statistics(episode_id)
    except DatasetError as error:
        warnings.append(f"Declared statistics cannot be shown. {error}")
        return {}
    shown: Json = {}
    for name, signal in episode.signals.items():
        for statistic in DECLARED_STATISTICS:
            values = declared.get(name, {}).get(statistic)
            # With another count, nothing says which value belongs to which dimension.
            if values is not None and len(values) == signal.width <= MAX_PLOTTED_WIDTH:
                shown.setdefault(name, {})[statistic] = list(map(number, values))
    return shown


def _schema(dataset: Dataset, episode: Episode, infos: dict[str, CameraInfo | DatasetError]) -> list[Json]:
    """Each field as this episode stores it, beside what the dataset declares."""
    stored: dict[str, tuple[str, str]] = dict.fromkeys(episode.extras, ("extra", ""))
    stored |= dict.fromkeys(episode.texts, ("text", "string"))
    for name, signal in episode.signals.items():
        kind = "signal" if signal.role is Role.OTHER else f"signal ({signal.role})"
        stored[name] = kind, f"{signal.values.dtype}, {shape_text(signal.values.shape[1:])}"
    for name, info in infos.items():
        if isinstance(info, DatasetError):
            stored[name] = "camera", info.cause
        else:
            stored[name] = f"camera ({episode.cameras[name].kind})", f"{info.encoding}, {info.height} × {info.width}"
    declared = {field.name: field for field in dataset.schema}
    stored |= {name: ("metadata", "") for name in episode.metadata if name in declared and name not in stored}
    rows = []
    for name in dict.fromkeys([*declared, *stored]):
        field = declared.get(name)
        kind, found = stored.get(name) or (declared[name].kind, "not in this episode")
        claimed, about = declared_as(field) if field else ("", "")
        rows.append({"name": name, "kind": kind, "stored": found, "declared": claimed, "about": about})
    return rows
