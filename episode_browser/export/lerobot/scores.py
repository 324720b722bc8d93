"""LeRobot's scores/ files, by which training is weighted."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...loaders.errors import DatasetError, counted
from ...loaders.model import Dataset
from ...loaders.readers import Array
from .notes import name_episodes
from .plan import Plan
from .recipe import FORMATS, Recipe
from .recipe_values import suggestion
from .running import Runner
from .score import SCORE, WRITER, Offer, Score, Values
from .survey import Surveyed
from .weighting import CHUNKS, progress, progress_column

REPO_ID = "local/weighted"
"""LeRobot takes a score only for the dataset that it names, and an export does not know what it will be called."""
FILE_NAME = re.compile(r"\w[\w.-]{0,59}")
KEYS = ("index", "episode_index", "frame_index")
ROWS_PER_GROUP = 65_536


def offered(dataset: Dataset) -> list[str]:
    """Returns the names that a recipe's `scores` can take, the likeliest first. It reads no episode."""
    from .score_values import likely_scores  # An export with no scores starts sooner without the table of episodes.

    return list(likely_scores(dataset))


def require_weighable(recipe: Recipe) -> None:
    if recipe.scores and recipe.is_v2:
        cause = f"it has scores, which LeRobot reads only in {FORMATS[0]}, and openpi and GR00T not at all"
        raise DatasetError("The recipe", cause, "Leave the scores out, or export for ACT.")
    for name in recipe.scores:
        if not FILE_NAME.fullmatch(name):
            remedy = "Use up to 60 letters, digits, dots, dashes and underscores, and begin with a letter."
            raise DatasetError("The recipe", f"{name[:100]!r} cannot be the name of a file of scores", remedy)
    if len({name.casefold() for name in recipe.scores}) < len(recipe.scores):
        raise DatasetError("The recipe", "two files of scores differ only in letter case", "Rename one.")


def check_scores(plan: Plan, runner: Runner) -> None:
    """Finds the recipe's scores and reads them once. Raises DatasetError for one that no exported row has."""
    if not plan.recipe.scores or plan.problems:
        return
    from .score_values import offers_for

    wanted = [each.removeprefix("-") for each in plan.recipe.scores.values()]
    sources = sorted({each.source for each in plan.episodes})
    signals = [name for name, each in plan.sources.schema.signals.items() if each.form.width == 1]
    offers = {source: offers_for(plan.choices[source], wanted, signals, runner) for source in sources}
    plan.scores = [_find(name, asked, offers) for name, asked in plan.recipe.scores.items()]
    for score in plan.scores:
        runner.job.begin("Reading the scores", len(plan.episodes))
        lacking, rows = [], 0
        main = score.signal if score.signal in score.columns else next(iter(score.columns))
        for episode in plan.episodes:
            values = _rows(plan, score, episode)[main]
            score.scale.add(values)
            if missing := int((~np.isfinite(values)).sum()):
                lacking.append(episode.key)
                rows += missing
            runner.job.advance()
        if not score.scale.count:
            cause = f"no exported step has a value of {plan.recipe.scores[score.name]}"
            raise DatasetError("The recipe", cause, "Choose another score, or give its values in a file of columns.")
        plan.notes.append(_description(score))
        if lacking:
            effect = "LeRobot gives those full weight" if score.is_copy else "They stay empty, and count as average"
            where = name_episodes(plan.choices, lacking)
            plan.notes.append(f"scores/{score.name} has no value for {counted(rows, 'step')}, in {where}. {effect}.")


def _find(name: str, asked: str, offers: Mapping[int, Mapping[str, Offer]]) -> Score:
    known = list(dict.fromkeys(each for own in offers.values() for each in own))
    bare = asked if asked in known else asked.removeprefix("-")
    found = {source: own[bare] for source, own in offers.items() if bare in own}
    if not found:
        cause = f"the source has no column of numbers, per-step score or signal of one value named {bare!r}"
        raise DatasetError("The recipe", cause, suggestion(bare, known))
    singles = {source: offer for source, offer in found.items() if isinstance(offer, Values)}
    directions = {each.greater_is_better for each in singles.values()}
    if len(directions) > 1 or 0 < len(singles) < len(found):
        raise DatasetError("The recipe", f"{bare} means different things in the sources", "Export them separately.")
    if singles:
        return Score(name, {SCORE: singles}, is_copy=False, greater_is_better=bare == asked and directions.pop())
    if bare != asked:
        raise DatasetError(
            "The recipe", f"{bare} is a whole file, which cannot be reversed", "Name one of its columns."
        )
    columns: dict[str, dict[int, Values]] = {}
    for source, file in found.items():
        for column, values in file.items() if isinstance(file, dict) else ():
            columns.setdefault(column, {})[source] = values
    return Score(name, columns, is_copy=True)


def _description(score: Score) -> str:
    title = f"scores/{score.name}"
    if score.is_copy and score.signal:
        return f"{title} is the source's own. Weighted by it, a step counts as far as {score.signal} rises after it."
    if score.is_copy:
        return f"{title} is the source's own. It declares no progress, so to weight by it, name one of its columns."
    holds, scale = f"{title} holds {score.first(SCORE).about}", score.scale
    if scale.lowest == scale.highest:
        return f"{holds}. It is {scale.lowest:g} wherever it is known, so weighting by it favours no episode."
    better = "higher" if score.greater_is_better else "lower"
    return (
        f"{holds}, from {scale.lowest:.4g} to {scale.highest:.4g}. Weighted by it, {better} values count more: "
        "twice the average at two standard deviations better, and nothing at two worse."
    )


def _rows(plan: Plan, score: Score, episode: Surveyed) -> dict[str, Array]:
    """Returns each given column's value for each exported row."""
    rows, steps = {}, None
    for column, by_source in score.columns.items():
        values = by_source[episode.source].read(episode.piece) if episode.source in by_source else np.array(np.nan)
        if values.ndim and steps is None:
            steps = plan.source_steps(episode)
        rows[column] = values[steps] if values.ndim else np.full(episode.length, values)
    return rows


def write_scores(root: Path, plan: Plan, runner: Runner) -> None:
    for score in plan.scores:
        runner.job.begin("Writing the scores", len(plan.episodes))
        (root / "scores").mkdir(exist_ok=True)
        descriptors = _descriptors(score)
        columns = [*((key, pa.int64()) for key in KEYS), *((name, pa.float64()) for name in descriptors)]
        schema = pa.schema(columns, _metadata(plan, score, descriptors))
        with pq.ParquetWriter(root / "scores" / f"{score.name}.parquet", schema) as writer:
            for group in _groups(plan, score, runner):
                writer.write_table(pa.concat_tables(pa.table(each, schema) for each in group))


def _groups(plan: Plan, score: Score, runner: Runner) -> Iterator[list[dict[str, Array]]]:
    group, first_row, group_start = [], 0, 0
    for number, episode in enumerate(plan.episodes):
        rows, frames = _rows(plan, score, episode), np.arange(episode.length)
        if not score.is_copy:
            rises = score.scale.rises(rows[SCORE], greater_is_better=score.greater_is_better)
            rows |= {progress_column(chunk): progress(rises, chunk) for chunk in CHUNKS}
        group.append(dict(zip(KEYS, (first_row + frames, np.full_like(frames, number), frames), strict=True)) | rows)
        first_row += episode.length
        runner.job.advance()
        if first_row - group_start >= ROWS_PER_GROUP or number == len(plan.episodes) - 1:
            yield group
            group, group_start = [], first_row


def _descriptors(score: Score) -> dict[str, dict[str, Any]]:
    if score.is_copy:
        unknown = {"description": "", "greater_is_better": None}
        return {name: unknown | dict(score.first(name).descriptor) | {"allow_nan": True} for name in score.columns}
    given = {"description": score.first(SCORE).about, "greater_is_better": score.greater_is_better, "allow_nan": True}
    about = "for weighting only: its rise over {} rows is the score, scaled from 0 to 1"
    made = {progress_column(each): {"description": about.format(each), "greater_is_better": True} for each in CHUNKS}
    return {SCORE: given, **made}


def _metadata(plan: Plan, score: Score, descriptors: Mapping[str, object]) -> dict[str, str]:
    dataset = {"repo_id": REPO_ID, "revision": None, "total_episodes": len(plan.episodes), "total_frames": plan.steps}
    # A source's provenance is not handed on, since it names the checkpoint's path on the machine that scored it.
    info = {"provenance": {} if score.is_copy else WRITER, "signals": descriptors}
    values = {
        "format": "lerobot.scores",
        "schema_version": "1",
        "dataset": json.dumps(dataset),
        "info": json.dumps(info),
    }
    return {f"lerobot.scores.{key}": value for key, value in values.items()}
