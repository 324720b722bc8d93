"""Makes a plan: reads the sources, lays the recipe out, and checks each episode against that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...analysis.checks.measuring import raising_failures
from ...loaders.errors import DatasetError
from .choices import Choice
from .codecs import choose_codec
from .copies import groups_of_copies
from .holdout import eval_split_for, held_out
from .laying_out import lay_out
from .notes import Notes, alignments, name_episodes
from .plan import Plan
from .problems import MISMATCH, RATE, UNSETTLED, Problem
from .rates import Rate
from .recipe import TRAIN, VALIDATION, Recipe
from .running import Runner
from .scores import check_scores
from .sketched import survey_plain
from .sources import read_sources
from .survey import Surveyed, encoded_size, survey
from .trainers import require_suitable_episodes

AV1_IN_GROOT = "The video is AV1, which GR00T N1.5 reads only with its torchvision_av backend. --reencode gives H.264."


def plan_export(choices: Sequence[Choice], recipe: Recipe, runner: Runner) -> Plan:
    """Raises DatasetError if no layout can be made. The faults of single episodes go into `Plan.problems`."""
    plan = lay_out(read_sources(choices, recipe, runner), recipe)
    check_episodes(plan, runner)
    return plan


def check_episodes(plan: Plan, runner: Runner) -> None:
    """Completes a plan that has just been laid out."""
    holds_out = bool(plan.recipe.validation) or any(choice.side == VALIDATION for choice in plan.choices)
    rates = _survey(plan, runner, finds_copies=holds_out)
    _compare_rates(plan, rates)
    _choose_codecs(plan)
    _gather_problems(plan)
    plan.notes += alignments(plan.choices, plan.sources.resampled)
    plan.notes += Notes(plan.choices, plan.episodes, plan.recipe, plan.layout.fps).all(rates)
    if holds_out and not plan.problems:
        _hold_out(plan)
    require_suitable_episodes(plan)
    check_scores(plan, runner)


def _survey(plan: Plan, runner: Runner, *, finds_copies: bool) -> list[Rate]:
    """Replaces each episode that fits the layout with those that its cuts make of it. Returns each one's rate."""
    sources, exported = plan.sources, plan.meanings if finds_copies else None
    fitting = [index for index, each in enumerate(plan.episodes) if not each.problems]
    works = [
        partial(survey, layout=layout, recipe=plan.recipe_of(source), meanings=meanings, exported=exported)
        for source, (layout, meanings) in enumerate(zip(plan.layouts, sources.meanings, strict=True))
    ]
    surveyed: dict[int, list[Surveyed]] = {}
    for source, choice in enumerate(() if finds_copies else plan.choices):
        pieces, layout = sources.pieces_of(source, fitting), plan.layouts[source]
        with raising_failures():
            for index, plain in survey_plain(choice, pieces, layout, plan.recipe_of(source), runner.job):
                surveyed[index] = [plain]
    others = [index for index in fitting if index not in surveyed]
    surveyed.update(zip(others, sources.for_each(others, works, runner, "Checking"), strict=True))
    parts = [surveyed.get(index, [each]) for index, each in enumerate(plan.episodes)]
    for whole, own in zip(plan.episodes, parts, strict=True):
        for each in own:
            each.source = whole.source
    plan.episodes = [each for own in parts for each in own]
    return [rate for rate, own in zip(sources.rates, parts, strict=True) for _ in own]


def _compare_rates(plan: Plan, rates: list[Rate]) -> None:
    if RATE in plan.recipe.allow:
        return
    given = [plan.recipe_of(source).fps for source in range(len(plan.choices))]
    for episode, recorded in zip(plan.episodes, rates, strict=True):
        said = given[episode.source]
        claims = [(recorded, said)] if said else []
        if not plan.recipe.rate:
            claims.append((Rate(said) if said else recorded, plan.layout.fps))
        for rate, fps in claims:
            if rate.best and rate.is_far_from(fps):
                effect = (
                    f"Taken as {fps:g} with no step added or left out, each second would last {rate.best / fps:.2g} s"
                )
                episode.add_problem(RATE, f"It was recorded at {rate.best:g} steps a second. {effect}.")
                break


def _choose_codecs(plan: Plan) -> None:
    for feature in plan.layout.of_kind("video"):
        episodes = [each for each in plan.episodes if feature.name in each.spans]
        spans = [each.spans.pop(feature.name) for each in episodes]
        plan.layout.codecs[feature.name], are_copied = choose_codec(feature, spans)
        if plan.recipe.is_v2 and plan.layout.codecs[feature.name].name == "av1" and AV1_IN_GROOT not in plan.notes:
            plan.notes.append(AV1_IN_GROOT)
        for episode, span, is_copied in zip(episodes, spans, are_copied, strict=True):
            if span and is_copied:
                episode.size += span.size
                continue
            episode.size += encoded_size("video", feature.shape, episode.length)
            episode.encoded += (feature.name,)
            if feature.name in episode.unencodable:
                message = f"Its {feature.field} can be neither copied nor encoded without loss."
                episode.add_problem(MISMATCH, message, feature.field)


def _gather_problems(plan: Plan) -> None:
    for source, choice in enumerate(plan.choices):
        if choice.review_warning and UNSETTLED in plan.recipe.allow:
            plan.notes.append(choice.review_warning)
        elif choice.review_warning:
            plan.problems.append(Problem(UNSETTLED, choice.review_warning, source=source))
    problems = [replace(problem, source=each.source) for each in plan.episodes for problem in each.problems]
    # Converters fill in zeros where the robot had no such sensor.
    if sum(problem.is_still_state for problem in problems) == len(plan.episodes) > 1:
        problems = [problem for problem in problems if not problem.is_still_state]
        plan.notes.append("The state never changes in any episode.")
    plan.problems += problems


def _hold_out(plan: Plan) -> None:
    """Gives each episode its split, and puts those for validation last."""
    episodes, tasks = plan.episodes, [each.tasks[0] for each in plan.episodes]
    groups = groups_of_copies([each.key for each in episodes], [each.likenesses for each in episodes])
    if plan.recipe.validation:
        held = held_out(tasks, groups, [each.digest for each in episodes], plan.recipe.validation)
    else:
        asked = {number for number, each in enumerate(episodes) if plan.choices[each.source].side == VALIDATION}
        held = {number for group in groups if asked.issuperset(group) for number in group}
        if asked and not held:
            cause = "every episode of the held-out splits is a copy of a training episode"
            raise DatasetError("The export", cause, "Export the training split alone, and give it a validation share.")
        if moved := asked - held:
            named = name_episodes(plan.choices, (episodes[number].key for number in moved))
            plan.notes.append(f"Copies of training episodes are not held out, but trained on too: {named}.")
    if not 0 < len(held) < len(episodes):
        cause = "no episode would be left to train on" if held else "no episode can be held out for validation"
        reason = "Copies and the parts of one recording stay on one side. Export more episodes, or hold out none."
        raise DatasetError("The export", cause, reason)
    for number, episode in enumerate(episodes):
        episode.split, episode.likenesses = VALIDATION if number in held else TRAIN, ()
    plan.episodes = sorted(episodes, key=lambda each: each.split == VALIDATION)
    plan.eval_split = eval_split_for(Counter(tasks), Counter(tasks[number] for number in held))
