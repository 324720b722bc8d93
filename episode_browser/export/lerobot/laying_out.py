"""Fits a recipe to what the sources hold. It reads no episode."""

from collections.abc import Sequence
from dataclasses import replace

from ...loaders.errors import DatasetError, counted, short_list
from .features import FeatureMaker, selected_fields
from .layout import Feature, Layout
from .meanings import exported_meanings
from .mends import Mender, described_mends
from .merging import agree
from .notes import name_episodes, source_name
from .obstacles import ERRORS
from .plan import Plan
from .problems import MISMATCH, RATE, UNSETTLED
from .proposal import Proposal
from .rates import Rate, common_rate
from .recipe import VALIDATION, Recipe
from .recipe_values import suggestion
from .schema import Mismatch, Schema
from .selectors import spell
from .sources import Sources
from .summing import sum_changes
from .trainers import require_suitable, with_preset
from .vectors import VECTORS


def lay_out(sources: Sources, recipe: Recipe) -> Plan:
    """Raises DatasetError if the recipe does not fit. An episode that differs from the rest only gets a problem."""
    plan = _Planner(sources, recipe).plan
    if recipe.trainer and (with_needs := with_preset(recipe, plan)) != recipe:
        # Fields that the preset has spelled out are not proposed again, which would lose what was said of them.
        notes = plan.notes if with_needs.fields != recipe.fields else []
        plan = _Planner(sources, with_needs).plan
        plan.notes = list(dict.fromkeys(notes + plan.notes))
    require_suitable(plan)
    return plan


class _Planner:
    def __init__(self, sources: Sources, recipe: Recipe) -> None:
        self._sources, self._choices, self._recipe = sources, sources.choices, recipe
        episodes = [replace(each, problems=list(each.problems)) for each in sources.episodes]
        self.plan = plan = Plan(sources, recipe, [Layout(0)], episodes)
        if not sources.schema.readable:
            plan.problems = [replace(problem, source=each.source) for each in episodes for problem in each.problems]
            plan.require_no_problems()
        _check_recipe(sources, recipe)
        # Sources that share a recipe are compared episode by episode, as those of one dataset are.
        schemas = sources.by_entry if recipe.sources and sources.by_entry else {0: sources.schema}
        schemas = {entry: schema for entry, schema in sorted(schemas.items()) if schema.readable}
        self._entries = [choice.entry if choice.entry in schemas else min(schemas) for choice in self._choices]
        fps = self._export_rate()
        layouts = {entry: self._layout(entry, schema, fps) for entry, schema in schemas.items()}
        titles = [source_name(self._choices, self._entries.index(entry)) for entry in layouts]
        plan.notes += agree(list(layouts.values()), titles, list(map(recipe.of_source, layouts)))
        for layout in layouts.values():
            layout.features = _renamed(layout.features, recipe)
        codecs = plan.layout.codecs
        plan.layouts = [replace(layouts[entry], codecs=codecs, by_episode={}) for entry in self._entries]
        plan.meanings = exported_meanings(plan.layouts, sources.meanings)
        if recipe.rate:
            plan.notes += sum_changes(plan, schemas[self._entries[0]])
        for source, entry in enumerate(self._entries):
            self._mend(source, schemas[entry])
        plan.notes = list(dict.fromkeys(plan.notes))
        plan.recipe = _with_fields(recipe, layouts, schemas)

    def _layout(self, entry: int, schema: Schema, fps: float) -> Layout:
        recipe, notes = self._recipe.of_source(entry), self.plan.notes
        if recipe.fields is None:
            members = list(dict.fromkeys(self._sources.episodes[index].source for index in schema.readable))
            datasets = [self._choices[source].dataset for source in members]
            proposal = Proposal(schema, datasets, self._sources.meanings[members[0]], recipe, self._named)
            fields, left_out = proposal.fields, proposal.left_out
            notes += proposal.notes
            self._blame(proposal.mismatches)
        else:
            fields = selected_fields(recipe.fields, schema, recipe)
            left_out = dict.fromkeys(schema.names, "It is not among the recipe's fields.")
            left_out |= schema.obstacles(is_v2=recipe.is_v2)
        maker = FeatureMaker(schema, recipe)
        layout = Layout(fps, [maker.make(name, chosen) for name, chosen in fields.items()])
        notes += maker.notes
        self._blame(maker.mismatches)
        reasons, used = left_out | dict.fromkeys(recipe.leave_out, "You left it out."), layout.used_fields
        layout.left_out = {name: reason for name, reason in reasons.items() if name not in used}
        return layout

    def _named(self, indices: Sequence[int]) -> str:
        return name_episodes(self._choices, (self.plan.episodes[index].key for index in indices))

    def _blame(self, mismatches: Sequence[Mismatch]) -> None:
        for name, indices, message in mismatches:
            for episode in (self.plan.episodes[index] for index in indices):
                if all(problem.message != message for problem in episode.problems):
                    episode.add_problem(MISMATCH, message, None if name in VECTORS.values() else name)

    def _export_rate(self) -> float:
        recipe, rates = self._recipe, list[Rate]()
        for index in self._sources.schema.readable:
            source = self._sources.episodes[index].source
            given = self.plan.recipe_of(source).fps
            rates.append(Rate(given) if given else self._sources.rates[index])
            if not rates[-1].best:
                need = "so it cannot be resampled" if recipe.rate else "and LeRobot needs one"
                location = self._choices[source].dataset.location
                raise DatasetError(location, f"it stores no rate, {need}", "Give it with --fps.")
        shown = self._choices[self._sources.episodes[0].source].dataset.fps
        return recipe.rate or recipe.fps or common_rate(rates, shown)

    def _mend(self, source: int, schema: Schema) -> None:
        layout, recipe = self.plan.layouts[source], self._recipe.of_source(self._entries[source])
        if self._choices[source].is_other_split:
            recipe = replace(recipe, for_episodes=())
        mender = Mender(layout.features, schema.labels)
        mender.mend(layout, recipe)
        chosen = {piece.episode for piece in self._choices[source].pieces}
        for line in recipe, *recipe.for_episodes:
            phrases = described_mends(line, mender.unused)
            episodes = [(source, each) for each in chosen.intersection(line.episodes)]
            if phrases and (episodes or line is recipe):
                whole = f"In {source_name(self._choices, source)}" if self._recipe.sources else "In every episode"
                place = whole if line is recipe else f"In {name_episodes(self._choices, episodes)}"
                self.plan.notes.append(f"{place}, {'; '.join(phrases)}.")
        if mender.unused:
            unused = short_list(list(dict.fromkeys(mender.unused)))
            self.plan.notes.append(f"What the recipe says of {unused} has no effect, since that is not exported.")


def _check_recipe(sources: Sources, recipe: Recipe) -> None:
    entries = len({choice.entry for choice in sources.choices})
    if recipe.for_episodes and entries > 1:
        cause = "for_episodes does not say of which source its episodes are"
        raise DatasetError("The recipe", cause, "Move it into that source's entry under `sources`.")
    if recipe.validation and any(choice.side == VALIDATION for choice in sources.choices):
        cause = "it asks for a validation share, but a split is held out already"
        raise DatasetError("The recipe", cause, "Leave the share out, or make every split one to train on.")
    allowable = [*(check.name for check in ERRORS if check.can_be_allowed), RATE, UNSETTLED]
    for name in set(recipe.allow) - set(allowable):
        raise DatasetError("--allow", f"{name!r} cannot be allowed", f"Choose among: {short_list(allowable)}.")
    for entry in range(entries):
        own = recipe.of_source(entry)
        for name in set(own.leave_out) - set(sources.schema.names):
            raise DatasetError("--leave-out", f"there is no field {name!r}", suggestion(name, sources.schema.names))
        numbered = [each.dataset for each in sources.choices if each.entry == entry and not each.is_other_split]
        named = {episode for line in own.for_episodes for episode in line.episodes}
        if missing := named.difference(*(dataset.episode_ids for dataset in numbered)):
            cause = f"for_episodes names episodes that are not among those opened: {short_list(sorted(missing))}"
            raise DatasetError("The recipe", cause, "Check that the recipe is for this dataset and split.")


def _renamed(features: list[Feature], recipe: Recipe) -> list[Feature]:
    by_name = {each.name: each for each in features}
    for name, names in recipe.names.items():
        vectors = [each.name for each in features if each.kind == "numbers" and len(each.shape) == 1]
        if name not in vectors:
            raise DatasetError(
                "The recipe", f"it names the dimensions of no exported vector, {name!r}", suggestion(name, vectors)
            )
        width = by_name[name].shape[0]
        if len(names) != width or len(set(names) - {""}) != width:
            cause = (
                f"{name} has {counted(width, 'dimension')}, and `names` gives {len(set(names) - {''})} different names"
            )
            raise DatasetError("The recipe", cause, "Give each dimension a name of its own.")
        by_name[name] = replace(by_name[name], names=names, is_renamed=True)
    return list(by_name.values())


def _with_fields(recipe: Recipe, layouts: dict[int, Layout], schemas: dict[int, Schema]) -> Recipe:
    """Returns the recipe with the fields spelled out as they are used."""
    spelled = {entry: _spelled(layout, schemas[entry]) for entry, layout in layouts.items()}
    if not recipe.sources:
        return replace(recipe, fields=spelled[0])
    sources = (replace(own, fields=spelled.get(entry, own.fields)) for entry, own in enumerate(recipe.sources))
    return replace(recipe, sources=tuple(sources))


def _spelled(layout: Layout, schema: Schema) -> dict[str, tuple[str, ...]]:
    labels, fields = schema.labels, dict[str, tuple[str, ...]]()
    for feature in layout.features:
        fields[feature.name] = ()
        for part in feature.parts:
            columns = [each.column for each in part.dimensions]
            fields[feature.name] += (
                (part.field,) if part.is_whole else tuple(spell(part.field, labels[part.field], columns))
            )
    return fields
