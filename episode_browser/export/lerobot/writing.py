"""Carries out a plan. The result is put together in a hidden folder, and appears whole or not at all."""

import math
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import av

from ...analysis.scan.workers import core_count
from ...atomic import scratch_folder
from ...formatting import size_text
from ...loaders.errors import DatasetError, error_summary
from ...loaders.limits import MB
from ...loaders.model import Dataset
from .meanings import remember_corrections
from .metadata import MetadataWriter
from .origin import write_origin
from .plan import Plan
from .reading_back import check_dataset
from .running import Runner
from .scores import write_scores
from .shard import RUNNING, Shard, write_shard
from .statistics import Summary, add_all
from .survey import Surveyed
from .trainers import write_training_files

MAX_SHARD, MIN_SHARD = 100 * MB, 8 * MB
MAX_SHARD_S = 900  # LeRobot compares times in float32, which is too coarse for its tolerance from 1,024 s on
MAX_EPISODES = {"v3.0": 500, "v2.1": 8}  # in v2.1, each has files open
ENCODING_WEIGHT = 20  # a byte that is encoded takes about so much longer than one that is copied


def check_destination(out: Path, datasets: Sequence[Dataset]) -> None:
    if os.path.lexists(out):
        raise DatasetError(str(out), "it exists already, and an export overwrites nothing", "Give a new folder.")
    if str(out).encode(errors="ignore").decode() != str(out):
        raise DatasetError(str(out), "its path is not UTF-8, so LeRobot could not open it", "Give another folder.")
    for dataset in datasets:
        is_folder = not dataset.files.is_remote and not dataset.is_one_file
        if is_folder and out.resolve().is_relative_to(dataset.files.identity):
            cause = "it lies inside the source, which is never written to"
            raise DatasetError(str(out), cause, "Give a folder outside it.")


def write_export(plan: Plan, out: Path, runner: Runner, *, skip_decoding: bool = False) -> None:
    """If it raises DatasetError or CancelledError, nothing is left behind. Damage is added to the plan's problems."""
    plan.require_no_problems()
    check_destination(out, [choice.dataset for choice in plan.choices])
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(out) as draft:
            needed, free = plan.estimated_bytes, shutil.disk_usage(draft).free
            if free < needed:
                cause = f"the export takes about {size_text(needed)}, and {size_text(free)} are free there"
                raise DatasetError(str(out), cause, "Free some space, or choose another disk.")
            _write(plan, draft / "dataset", draft / "shards", runner, skip_decoding=skip_decoding)
            runner.job.raise_if_cancelled()
            check_destination(out, [])
            (draft / "dataset").rename(out)
    except (OSError, av.FFmpegError) as error:
        cause = f"it cannot be written ({error.strerror or error_summary(error)})"
        raise DatasetError(str(out), cause, "Check the folder and its free space. Nothing has been written.") from error
    if plan.is_preview:
        return
    with suppress(DatasetError):  # The export is complete, and its origin.json has them too.
        remember_corrections(out, plan.meanings)


def _write(plan: Plan, root: Path, scratch: Path, runner: Runner, *, skip_decoding: bool) -> None:
    root.mkdir()
    scratch.mkdir()
    (scratch / RUNNING).touch()
    tasks = list(dict.fromkeys(task for each in plan.episodes for task in each.tasks))
    subtasks = list(dict.fromkeys(label for each in plan.episodes for label in each.subtasks))
    shards = _shards(plan, scratch, tasks, subtasks, skip_decoding=skip_decoding)
    totals: dict[str, Summary] = {}
    runner.job.begin("Writing", len(plan.episodes))
    results = runner.map(write_shard, shards, on_failure=lambda: (scratch / RUNNING).unlink(missing_ok=True))
    with closing(MetadataWriter(root, plan)) as metadata, closing(results):
        for result in results:
            plan.problems += result.damage
            if not plan.problems:
                metadata.add(result.written, result.statistics)
                add_all(totals, result.totals)
                runner.job.advance(len(result.written))
        plan.require_no_problems("it has stopped and left nothing behind")
        write_origin(root, plan, totals)
        metadata.finish(totals, tasks, subtasks)
    write_scores(root, plan, runner)
    write_training_files(root, plan)
    check_dataset(root, [each.length for each in plan.episodes])


def _shards(plan: Plan, folder: Path, tasks: list[str], subtasks: list[str], *, skip_decoding: bool) -> Iterator[Shard]:
    numbers, labels = ({text: at for at, text in enumerate(texts)} for texts in (tasks, subtasks))
    episode, row, total_rows = 0, 0, plan.steps
    copies_frames = any(len(each.encoded) < len(plan.layout.cameras) for each in plan.episodes)
    decoded = [choice.decoded() if copies_frames and not skip_decoding else {} for choice in plan.choices]
    for group in _split(plan):
        source = group[0].source
        yield Shard(
            dataset=plan.handles[source],
            layout=plan.layouts[source],
            recipe=plan.recipe_of(source),
            folder=folder,
            episodes=group,
            first_episode=episode,
            first_row=row,
            total_episodes=len(plan.episodes),
            total_rows=total_rows,
            tasks={task: numbers[task] for each in group for task in each.tasks},
            subtasks={label: labels[label] for each in group for label in each.subtasks} if labels else None,
            decoded={each.piece.episode: decoded[source].get(each.piece.episode, ()) for each in group},
            skip_decoding=skip_decoding,
            is_abandoned=bool(plan.problems),
        )
        episode, row = episode + len(group), row + sum(each.length for each in group)


def _split(plan: Plan) -> Iterator[list[Surveyed]]:
    """Yields groups of episodes that are small enough for LeRobot's files, and several for every core.

    A cluster gets the same groups, since the files and the samples for the quantiles depend on them.
    """
    cores = core_count()
    weights = [each.size * (ENCODING_WEIGHT if each.encoded else 1) for each in plan.episodes]
    count = cores * max(math.ceil(sum(weights) / MAX_SHARD / cores), 2)  # so that all end together
    heaviest = max(sum(weights) / count, MIN_SHARD)
    has_video = bool(plan.layout.of_kind("video"))
    shard, weight, steps = list[Surveyed](), 0, 0
    for each, own in zip(plan.episodes, weights, strict=True):
        is_too_long = has_video and (steps + each.length) / plan.layout.fps > MAX_SHARD_S
        is_full = weight >= heaviest or is_too_long or len(shard) == MAX_EPISODES[plan.recipe.version]
        if shard and (is_full or each.source != shard[0].source):
            yield shard
            shard, weight, steps = [], 0, 0
        shard.append(each)
        weight, steps = weight + own, steps + each.length
    yield shard
