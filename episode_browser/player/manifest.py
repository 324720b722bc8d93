"""All that the player is told about an episode up front."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from operator import call
from typing import Any

from ..analysis.meaning import Meanings
from ..formatting import shape_text
from ..links import Address
from ..loaders.errors import DatasetError, counted
from ..loaders.model import AGES, Dataset, Episode, Role, Signal, known_labels
from ..loaders.readers import Camera, CameraInfo, PictureKind
from ..summary import declared_as, file_stem, format_name
from ..unused import unused_specs
from .blocks import BlockWriter, step_fields
from .details import metadata_rows
from .groups import MAX_PLOTTED_WIDTH, is_plottable, is_shown_at_first, plot_groups
from .meanings import meanings_spec
from .payloads import (
    BrokenCameraSpec,
    CameraSpec,
    Declared,
    Manifest,
    Metadata,
    MetadataRow,
    SchemaRow,
    SignalSpec,
    TaskRun,
    Warnings,
)
from .pictures import depth_colours, depth_range, is_pixel_art
from .values import is_wide, number, numbers, precision_of

NEIGHBOURS = 100  # each way, so that `]` can be pressed faster than episodes load
MAX_MARKS = 200
MAX_PATHS = 50
DECLARED_STATISTICS = ("min", "max", "mean", "std")


def manifest(dataset: Dataset, episode: Episode, meanings: Meanings, error: DatasetError | None = None) -> Manifest:
    """`error` says why the episode's rows are missing, if they are. A server adds its addresses to the result."""
    position = dataset.position_of(episode.id)
    dataset_warnings = list(dataset.warnings)
    parts: list[Callable[[], Any]] = [
        episode.inspect_cameras,
        partial(_declared, dataset, episode, episode.id, dataset_warnings),
        partial(_declared, dataset, episode, None, dataset_warnings),
    ]
    infos, of_episode, of_dataset = dataset.files.each(call, parts)
    cameras = [_camera(name, camera, infos[name], episode) for name, camera in episode.cameras.items()]
    segments = episode.segments[:MAX_MARKS] + episode.interventions[:MAX_MARKS]
    return {
        "address": Address.of(dataset).query(episode.id),
        "filter": {},
        "fileStem": file_stem(dataset),
        "id": episode.id,
        "position": position,
        "count": len(dataset),
        "neighbours": dataset.episode_ids[max(position - NEIGHBOURS, 0) : position + NEIGHBOURS + 1],
        "length": len(episode),
        "fps": episode.fps,
        "error": str(error) if error else None,
        "tasks": _task_runs(episode),
        "cameras": cameras,
        "signals": [_signal(name, signal, episode, meanings) for name, signal in episode.shown_signals.items()],
        "isBeingRead": episode.share_read is not None and not episode.is_complete,
        "policies": [each.name for each in dataset.predictions],
        "hasTimes": episode.times is not None,
        "groups": [asdict(group) for group in plot_groups(episode.shown_signals, meanings)],
        "meanings": meanings_spec(meanings, dataset),
        "fields": [{"name": field.name, "places": field.places} for field in step_fields(episode)],
        "descriptions": {field.name: field.description for field in dataset.schema if field.description},
        "unit": dataset.unit,
        "notes": dataset.notes + dataset.files.remarks(),
        "parts": [each for each in episode.parts.items() if all(each[0] != unused.name for unused in episode.unused)],
        "unused": {"episode": unused_specs(episode.unused), "dataset": unused_specs(dataset.unused, MAX_PATHS)},
        "isRemote": dataset.files.is_remote,
        "isShared": False,
        "success": episode.success,
        "scanFor": episode.scan.looking_for if episode.scan else None,
        "marks": [{"step": mark.step, "label": mark.label, "fault": False} for mark in episode.marks[:MAX_MARKS]],
        "segments": [{"first": s.first, "last": s.last, "label": s.label} for s in segments],
        "declared": {"episode": of_episode, "dataset": of_dataset},
        "metadata": _metadata(dataset, episode),
        "schema": _schema(dataset, episode, infos),
        "warnings": _warnings(episode, error, infos, dataset_warnings),
    }


def _task_runs(episode: Episode) -> list[TaskRun]:
    tasks = episode.texts[episode.task_text] if episode.task_text else []
    runs: list[TaskRun] = [
        {"step": step, "text": task} for step, task in enumerate(tasks) if step and task != tasks[step - 1]
    ]
    return [{"step": 0, "text": episode.task}, *runs]


def _metadata(dataset: Dataset, episode: Episode) -> Metadata:
    named = dict(episode.metadata)
    named |= {name: f"{label} ({named[name]})" for name, label in dataset.class_names(episode).items()}
    about_dataset = {"location": dataset.location, "format": format_name(dataset)}
    about_dataset |= ({"commit": dataset.revision} if dataset.revision else {}) | dataset.metadata
    writer = BlockWriter()

    def rows(values: dict[str, Any]) -> list[MetadataRow]:
        return [(name, list(map(writer.write, blocks))) for name, blocks in metadata_rows(values)]

    return {"episode": rows(named), "dataset": rows(about_dataset), "pictures": writer.pictures}


def _camera(
    name: str, camera: Camera, info: CameraInfo | DatasetError, episode: Episode
) -> CameraSpec | BrokenCameraSpec:
    if isinstance(info, DatasetError):
        return {"name": name, "error": {"cause": info.cause, "message": str(info)}}
    described: CameraSpec = {
        "name": name,
        "width": info.width,
        "height": info.height,
        "warnings": list(map(str, info.warnings)),
        "isColour": camera.kind is PictureKind.COLOUR,
        "pixelated": is_pixel_art(camera),
        "variants": list(camera.variants),
    }
    if camera.kind is PictureKind.DEPTH:
        low, high = depth_range(camera)
        described["scale"] = {"low": low, "high": high, "unit": camera.unit, "colours": depth_colours()}
    if (setup := info.for_browsers) and camera.kind is PictureKind.COLOUR:
        colours = {"matrix": setup.matrix, "fullRange": setup.is_full_range}
        described["video"] = {"codec": setup.codec, "description": list(setup.description), **colours}
    if arrows := episode.arrows.get(name):
        described["arrows"] = {"title": arrows.title, "ends": [numbers(ends) for ends in arrows.ends[:MAX_MARKS]]}
    return described


def _signal(name: str, signal: Signal, episode: Episode, meanings: Meanings) -> SignalSpec:
    plottable = is_plottable(signal)
    is_usual = name in episode.signals or name in episode.curves or name == AGES
    samples = len(episode.streams[name].times) if name in episode.streams else None
    return {
        "name": name,
        "role": signal.role,
        "width": signal.width,
        "type": {"b": "boolean", "i": "integer", "u": "integer"}.get(signal.values.dtype.kind, "real"),
        "precision": precision_of(signal.values.dtype),
        "isWide": is_wide(signal.values),
        "isSigned": signal.values.dtype.kind != "u",
        "categories": signal.categories,
        "bounds": [list(map(number, side)) for side in signal.bounds] if signal.bounds else None,
        "plottable": plottable,
        "shown": plottable and is_shown_at_first(name, signal, meanings) and is_usual,
        "firstStep": signal.first_step,
        "samples": samples,
        "isSparse": samples is not None and samples < len(episode),
        "isOwn": name in episode.curves,
        "hasNames": bool(known_labels(name, signal)),
    }


def _warnings(
    episode: Episode, error: DatasetError | None, infos: dict[str, CameraInfo | DatasetError], of_dataset: list[str]
) -> Warnings:
    # A camera that is missing altogether is named beside the others instead.
    working = {name: camera for name, camera in episode.cameras.items() if isinstance(infos[name], CameraInfo)}
    errors = [str(error)] if error else []
    announced = replace(episode, cameras=working).warnings
    return {"episode": errors + episode.warnings, "dataset": of_dataset, "announced": announced}


def _declared(dataset: Dataset, episode: Episode, episode_id: int | None, warnings: list[str]) -> Declared:
    try:
        declared = dataset.declared_statistics(episode_id)
    except DatasetError as error:
        warnings.append(f"Declared statistics cannot be shown. {error}")
        return {}
    shown: Declared = {}
    for name, signal in episode.signals.items():
        for statistic in DECLARED_STATISTICS:
            values = declared.get(name, {}).get(statistic)
            # With another count, nothing says which value belongs to which dimension.
            if values is not None and len(values) == signal.width <= MAX_PLOTTED_WIDTH:
                shown.setdefault(name, {})[statistic] = list(map(number, values))
    return shown


def _schema(dataset: Dataset, episode: Episode, infos: dict[str, CameraInfo | DatasetError]) -> list[SchemaRow]:
    """Lists each field as this episode stores it, beside what the dataset declares."""
    stored: dict[str, tuple[str, str]] = dict.fromkeys(episode.extras, ("extra", ""))
    stored |= dict.fromkeys(episode.texts, ("text", "string"))
    for name, signal in episode.signals.items():
        kind = "signal" if signal.role is Role.OTHER else f"signal ({signal.role})"
        stored[name] = kind, f"{signal.values.dtype}, {shape_text(signal.values.shape[1:])}"
    for name, stream in episode.streams.items():
        shape = f"{stream.values.dtype}, {shape_text(stream.values.shape[1:])}, {counted(len(stream.times), 'sample')}"
        stored[name] = stored.get(name, ("stream",))[0], shape
    for name, info in infos.items():
        if isinstance(info, DatasetError):
            stored[name] = "camera", info.cause
        else:
            stored[name] = f"camera ({episode.cameras[name].kind})", f"{info.encoding}, {info.height} × {info.width}"
    declared = {field.name: field for field in dataset.schema}
    stored |= {name: ("metadata", "") for name in episode.metadata if name in declared and name not in stored}
    rows: list[SchemaRow] = []
    for name in dict.fromkeys([*declared, *stored]):
        field = declared.get(name)
        kind, found = stored.get(name) or (declared[name].kind, "not in this episode")
        claimed, about = declared_as(field) if field else ("", "")
        rows.append({"name": name, "kind": kind, "stored": found, "declared": claimed, "about": about})
    return rows
