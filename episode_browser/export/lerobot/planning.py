"""Makes a plan: outlines every episode, proposes one layout, and checks each episode against it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TypeVar

import numpy as np

from ...analysis.meaning import Meanings
from ...loaders.errors import DatasetError, short_list
from ...loaders.model import Dataset
from ...loaders.sources import noting_failures
from .choices import FORMATS, Choice, Options, Piece
from .codecs import choose_codec
from .layout import Layout, LayoutBuilder
from .meanings import exported_meanings, settled_meanings
from .notes import Notes, name_episodes
from .outline import outline_of
from .plan import Plan
from .problems import MISMATCH, RATE, UNREADABLE, UNSETTLED, Problem
from .rates import Rate, common_rate
from .running import DatasetHandle, Runner
from .schema import Schema
from .survey import ERRORS, Surveyed, encoded_size, survey
from .vectors import VECTORS

Result = TypeVar("Result")
Work = Callable[[Dataset, Piece], Result]

MAX_BATCH = 16
MAX_FPS = 1000
AV1_IN_GROOT = "The video is AV1, which GR00T N1.5 reads only with its torchvision_av backend. --reencode gives H.264."


def plan_export(choices: Sequence[Choice], options: Options, runner: Runner) -> Plan:
    """Raises DatasetError if no layout can be made. The faults of single episodes go into `Plan.problems`."""
    if options.by_segment:
        choices = [
            replace(each, pieces=[own for piece in each.pieces for own in piece.by_segment()]) for each in choices
        ]
    _check_options(choices, options)
    handles = [DatasetHandle(choice.dataset, runner.policy) for choice in choices]
    episodes = [Surveyed(piece, source=source) for source, choice in enumerate(choices) for piece in choice.pieces]
    plan = Plan(choices, handles, options, Layout(0), episodes)
    rates = _survey(plan, *_lay_out(plan, runner), runner)
    _compare_rates(plan, rates)
    _choose_codecs(plan)
    _gather_problems(plan)
    plan.notes += Notes(choices, plan.episodes, plan.layout).all(rates)
    return plan


def _survey(plan: Plan, rates: list[Rate], meanings: list[Meanings], runner: Runner) -> list[Rate]:
    """Replaces each episode that fits the layout with those that its cuts make of it. Returns each one's rate."""
    fitting = [index for index, each in enumerate(plan.episodes) if not each.problems]
    works = [partial(survey, layout=plan.layout, options=plan.options, meanings=own) for own in meanings]
    parts = [[each] for each in plan.episodes]
    for index, surveyed in zip(fitting, _for_each(plan, fitting, works, runner, "Checking"), strict=True):
        parts[index] = [replace(each, source=plan.episodes[index].source) for each in surveyed]
    plan.episodes = [each for own in parts for each in own]
    return [rate for rate, own in zip(rates, parts, strict=True) for _ in own]


def _for_each(
    plan: Plan, indices: Sequence[int], works: Sequence[Work[Result]], runner: Runner, title: str
) -> Iterator[Result]:
    """Yields, in order, the result of its source's work for each of these episodes of the plan."""
    size, batches = min(max(len(indices) // (4 * runner.workers), 1), MAX_BATCH), []
    for source, handle in enumerate(plan.handles):
        pieces = [plan.episodes[index].piece for index in indices if plan.episodes[index].source == source]
        batches += [(works[source], handle, pieces[start : start + size]) for start in range(0, len(pieces), size)]
    runner.job.begin(title, len(indices))
    for results in runner.map(_on_batch, batches):
        runner.job.advance(len(results))
        yield from results


def _on_batch(batch: tuple[Work[Result], DatasetHandle, list[Piece]]) -> list[Result]:
    work, handle, pieces = batch
    with noting_failures() as failures, np.errstate(all="ignore"):
        results = [work(handle.open(), piece) for piece in pieces]
    if failures:  # a server's fault says nothing of the episode
        raise failures[0]
    return results


def _lay_out(plan: Plan, runner: Runner) -> tuple[list[Rate], list[Meanings]]:
    """Gives the plan its layout, and the episodes that do not fit it their problems.

    Returns each episode's rate, and each source's meanings.
    """
    schema, rates, episodes = Schema(), list[Rate](), plan.episodes
    outlines = _for_each(plan, range(len(episodes)), [outline_of] * len(plan.choices), runner, "Reading")
    for index, outline in enumerate(outlines):
        rates.append(outline.rate)
        if outline.failure:
            episodes[index].add_problem(UNREADABLE, outline.failure)
        else:
            schema.add(index, outline)
    if not schema.readable:
        _gather_problems(plan)
        plan.require_no_problems()
    datasets = [choice.dataset for choice in plan.choices if choice.pieces]
    constants = [each.name for dataset in datasets for each in dataset.schema if each.kind == "metadata"]
    schema.unusable = dict.fromkeys(constants, "It is not stored step by step.") | schema.unusable
    _require_known(plan.options.leave_out, schema.names)
    by_source = [settled_meanings(choice, runner.job) if choice.pieces else Meanings() for choice in plan.choices]
    meanings = [own for own, choice in zip(by_source, plan.choices, strict=True) if choice.pieces]
    builder = LayoutBuilder(schema, datasets, meanings[0], plan.options, partial(_named, plan))
    plan.layout = builder.build(_export_rate(plan, schema.readable, rates))
    plan.meanings = exported_meanings(plan.layout, meanings)
    plan.notes += dict.fromkeys(builder.notes)
    for name, indices, message in builder.mismatches:
        culprit = None if name in VECTORS.values() else name
        for index in indices:
            episodes[index].add_problem(MISMATCH, message, culprit)
    return rates, by_source


def _named(plan: Plan, indices: Sequence[int]) -> str:
    return name_episodes(plan.choices, (plan.episodes[index].key for index in indices))


def _export_rate(plan: Plan, readable: list[int], rates: list[Rate]) -> float:
    if plan.options.fps:
        return plan.options.fps
    for index in readable:
        if not rates[index].best:
            dataset = plan.choices[plan.episodes[index].source].dataset
            raise DatasetError(dataset.location, "it stores no rate, and LeRobot needs one", "Give it with --fps.")
    return common_rate(rates, plan.choices[plan.episodes[0].source].dataset.fps)


def _compare_rates(plan: Plan, rates: list[Rate]) -> None:
    fps = plan.layout.fps
    for episode, rate in zip(plan.episodes, rates, strict=True):
        if rate.best and rate.is_far_from(fps) and RATE not in plan.options.allow:
            effect = f"At the export's {fps:g}, each second would last {rate.best / fps:.2g} s"
            message = f"It was recorded at {rate.best:g} steps a second. {effect}, since no step is added or left out."
            episode.add_problem(RATE, message)


def _choose_codecs(plan: Plan) -> None:
    for feature in plan.layout.of_kind("video"):
        episodes = [each for each in plan.episodes if feature.name in each.spans]
        spans = [each.spans.pop(feature.name) for each in episodes]
        plan.layout.codecs[feature.name], are_copied = choose_codec(feature, spans)
        if plan.options.is_v2 and plan.layout.codecs[feature.name].name == "av1" and AV1_IN_GROOT not in plan.notes:
            plan.notes.append(AV1_IN_GROOT)
        for episode, span, is_copied in zip(episodes, spans, are_copied, strict=True):
            if span and is_copied:
                episode.size += span.size
                continue
            episode.size += encoded_size("video", feature.shape, episode.steps)
            episode.encoded += (feature.name,)
            if feature.name in episode.unencodable:
                message = f"Its {feature.field} can be neither copied nor encoded without loss."
                episode.add_problem(MISMATCH, message, feature.field)


def _gather_problems(plan: Plan) -> None:
    for source, choice in enumerate(plan.choices):
        if choice.review_warning and UNSETTLED in plan.options.allow:
            plan.notes.append(choice.review_warning)
        elif choice.review_warning:
            plan.problems.append(Problem(UNSETTLED, choice.review_warning, source=source))
    problems = [replace(problem, source=each.source) for each in plan.episodes for problem in each.problems]
    # Converters fill in zeros where the robot had no such sensor.
    if sum(problem.is_still_state for problem in problems) == len(plan.episodes) > 1:
        problems = [problem for problem in problems if not problem.is_still_state]
        plan.notes.append("The state never changes in any episode.")
    plan.problems += problems


def _require_known(names: Sequence[str], known: list[str]) -> None:
    for name in set(names) - set(known):
        nearest = get_close_matches(name, known, 1, 0.3)
        raise DatasetError(
            "--leave-out", f"there is no field {name!r}", f"Choose among: {short_list(nearest or known)}."
        )


def _check_options(choices: Sequence[Choice], options: Options) -> None:
    if options.format not in FORMATS:
        raise DatasetError("--format", f"there is no format {options.format!r}", f"Use {' or '.join(FORMATS)}.")
    if options.fps is not None and not 0.01 <= options.fps <= MAX_FPS:
        raise DatasetError("--fps", f"{options.fps} is not a valid rate", f"Give one from 0.01 to {MAX_FPS}.")
    known = [*(check.name for check in ERRORS if check.can_be_allowed), RATE, UNSETTLED]
    for name in set(options.allow) - set(known):
        raise DatasetError("--allow", f"{name!r} cannot be allowed", f"Choose among: {short_list(known)}.")
    if options.by_segment and not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "no kept episode has a segment", "Select a range in the player, and press S.")
    if not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "the reviews leave no episode to export", "Keep at least one.")
