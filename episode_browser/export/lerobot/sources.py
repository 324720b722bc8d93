"""The first pass of an export: what its sources hold. It does not depend on how a recipe shapes them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

from ...analysis.checks.measuring import raising_failures
from ...analysis.checks.outline import Outline, outline_of
from ...analysis.checks.sketch import own_rates
from ...analysis.meaning import Meanings
from ...loaders.errors import DatasetError, UnavailableError
from ...loaders.model import Dataset, UnusedFiles, merged_unused
from .choices import Choice, Piece, ScannedEpisodes
from .meanings import settled_meanings
from .problems import UNREADABLE
from .rates import Rate, rate_of
from .recipe import Recipe
from .running import DatasetHandle, Runner
from .schema import Schema
from .selectors import spell_one
from .sketched import by_form
from .survey import Surveyed

Result = TypeVar("Result")
Work = Callable[[Dataset, Piece], Result]

MAX_BATCH = 16


class Offered(NamedTuple):
    """A field of the sources, as a recipe can choose from it."""

    name: str
    kind: Literal["numbers", "text", "camera", "unusable"]
    selectors: list[str]
    """There is one for each dimension."""
    labels: tuple[str, ...]
    shape: tuple[int, ...]
    why_not: str | None


@dataclass
class Sources:
    choices: Sequence[Choice]
    handles: list[DatasetHandle]
    episodes: list[Surveyed]
    """So far they have only their pieces, and a problem if they cannot be read."""
    rates: list[Rate] = field(default_factory=list)
    """There is one for each episode."""
    meanings: list[Meanings] = field(default_factory=list)
    """There is one for each choice."""
    schema: Schema = field(default_factory=Schema)
    by_entry: dict[int, Schema] = field(default_factory=dict)
    """If several sources were given, each also has a schema of its own."""

    unused: list[list[UnusedFiles]] = field(default_factory=list)
    """Each choice has a list, with the files of its chosen episodes and those of no episode."""
    resampled: dict[tuple[int, str], dict[int, str]] = field(default_factory=dict)
    """For a choice and a file's name, it says in which episodes that file does not go row by row, and how it goes."""

    def note_files(self, source: int, episode: int, outline: Outline) -> None:
        self.unused[source] += outline.unused
        for name, sentence in outline.resampled.items():
            self.resampled.setdefault((source, name), {})[episode] = sentence

    def offered(self) -> list[Offered]:
        schema, obstacles, found = self.schema, self.schema.obstacles(is_v2=False), []
        for name, labels in schema.labels.items():
            offer = Offered(name, "text" if name in schema.texts else "unusable", [], labels, (), obstacles.get(name))
            if name in schema.signals:
                selectors = [spell_one(name, labels, column) for column in range(len(labels))]
                offer = offer._replace(kind="numbers", selectors=selectors, shape=schema.signals[name].form.shape)
            elif name in schema.cameras:
                sizes = ((form.height, form.width, form.channels) for form in schema.cameras[name].usual)
                offer = offer._replace(kind="camera", shape=next(sizes, ()))
            found.append(offer)
        return found

    def pieces_of(self, source: int, indices: Iterable[int]) -> dict[int, Piece]:
        return {index: self.episodes[index].piece for index in indices if self.episodes[index].source == source}

    def for_each(
        self, indices: Sequence[int], works: Sequence[Work[Result]], runner: Runner, title: str
    ) -> Iterator[Result]:
        """Yields, in order, the result of its choice's work for each of these episodes."""
        size, batches = min(max(len(indices) // (4 * runner.workers), 1), MAX_BATCH), []
        for source, handle in enumerate(self.handles):
            pieces = list(self.pieces_of(source, indices).values())
            batches += [(works[source], handle, pieces[start : start + size]) for start in range(0, len(pieces), size)]
        runner.job.begin(title, len(indices))
        for results in runner.map(_on_batch, batches):
            runner.job.advance(len(results))
            yield from results


def read_sources(choices: Sequence[Choice], recipe: Recipe, runner: Runner) -> Sources:
    """Outlines every chosen episode. Of the recipe, only `by_segment` counts."""
    if recipe.by_segment:
        choices = [
            replace(each, pieces=[own for piece in each.pieces for own in piece.by_segment()]) for each in choices
        ]
    if recipe.by_segment and not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "no kept episode has a segment", "Select a range in the player, and press S.")
    if not any(choice.pieces for choice in choices):
        raise DatasetError("The export", "the reviews leave no episode to export", "Keep at least one.")
    handles = [DatasetHandle(choice.dataset, runner.policy) for choice in choices]
    episodes = [Surveyed(piece, source=source) for source, choice in enumerate(choices) for piece in choice.pieces]
    sources = Sources(choices, handles, episodes)
    if len(entries := {choice.entry for choice in choices}) > 1:
        sources.by_entry = {entry: Schema() for entry in entries}
    sources.unused = [list(choice.dataset.unused) for choice in choices]
    for index, (outline, rate) in enumerate(_outlines(sources, runner)):
        sources.note_files(*episodes[index].key, outline)
        sources.rates.append(rate)
        if outline.failure:
            episodes[index].add_problem(UNREADABLE, outline.failure)
            continue
        sources.schema.add(index, outline)
        if sources.by_entry:
            sources.by_entry[choices[episodes[index].source].entry].add(index, outline)
    sources.unused = list(map(merged_unused, sources.unused))
    readable = {episodes[index].source for index in sources.schema.readable}
    for source, choice in enumerate(choices):
        sources.meanings.append(settled_meanings(choice, runner.job) if source in readable else Meanings())
        constants = [each.name for each in choice.dataset.schema if each.kind == "metadata" and source in readable]
        for schema in sources.schema, sources.by_entry.get(choice.entry, sources.schema):
            schema.unusable = dict.fromkeys(constants, "It is not stored step by step.") | schema.unusable
    return sources


def _outlines(sources: Sources, runner: Runner) -> Iterator[tuple[Outline, Rate]]:
    indices, known = range(len(sources.episodes)), dict[int, tuple[Outline, Rate]]()
    for source, choice in enumerate(sources.choices):
        scanned = choice.scanned(runner.job.cancelled)
        with raising_failures():
            known.update(_outlined_by_form(choice.dataset, sources.pieces_of(source, indices), scanned))
    others = [index for index in indices if index not in known]
    read = sources.for_each(others, [_outlined] * len(sources.choices), runner, "Reading")
    return (known.get(index) or next(read) for index in indices)


def _outlined(dataset: Dataset, piece: Piece) -> tuple[Outline, Rate]:
    episode, error = dataset.try_read(dataset.position_of(piece.episode))
    if isinstance(error, UnavailableError):
        raise error
    if failure := str(error) if error else _why_no_steps(piece, len(episode)):
        return Outline(failure), Rate()
    return outline_of(dataset, episode, piece.steps_of(episode).as_array()), rate_of(dataset, *own_rates(episode))


def _why_no_steps(piece: Piece, length: int) -> str | None:
    if not length:
        return "It has no steps."
    if not (piece.trim or piece.cuts):
        return None
    if not (steps := piece.steps_of(range(length))):
        return "Its trim and its cuts leave no steps."
    return f"Its trim goes beyond its {length:,} steps." if steps[-1] >= length else None


def _outlined_by_form(
    dataset: Dataset, pieces: Mapping[int, Piece], scanned: ScannedEpisodes
) -> Iterator[tuple[int, tuple[Outline, Rate]]]:
    for indices in by_form(pieces, scanned):
        outline, _ = _outlined(dataset, Piece(pieces[indices[0]].episode))
        for index in () if outline.failure else indices:
            sketch, length, _digest = scanned[pieces[index].episode]
            if not _why_no_steps(pieces[index], length):
                yield index, (outline, rate_of(dataset, *sketch.rates))


def _on_batch(batch: tuple[Work[Result], DatasetHandle, list[Piece]]) -> list[Result]:
    work, handle, pieces = batch
    with raising_failures():
        results = [work(handle.open(), piece) for piece in pieces]
        handle.close_videos()
    return results
