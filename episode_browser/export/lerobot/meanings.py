"""Carries what the sources' dimensions mean over to the export's features."""

from collections.abc import Sequence
from pathlib import Path

from ...analysis.meaning import NOT_SEEN, FieldMeanings, Meaning, Meanings
from ...analysis.scan import Scanner
from ...analysis.scan.sampling import Sampling
from ...corrections import Corrections
from ...jobs import Job
from ...loaders.formats import open_dataset
from ...loaders.model import keyed, spell_meaning
from .choices import Choice
from .layout import Feature, Layout


def settled_meanings(choice: Choice, job: Job) -> Meanings:
    """Returns the meanings that a scan has. Of a remote source, it samples only the episodes that are exported."""
    dataset = choice.dataset
    if dataset.files.is_remote:
        sampling = Sampling(dataset, sorted({dataset.position_of(piece.episode) for piece in choice.pieces}))
        for _ in sampling.read():
            job.raise_if_cancelled()
        return sampling.meanings()
    scanner = Scanner(dataset)
    for _ in scanner.settle_meanings():
        job.raise_if_cancelled()
    return scanner.results.meanings


def exported_meanings(layouts: Sequence[Layout], sources: Sequence[Meanings]) -> Meanings:
    """Returns the meanings under the export's names. A user's word counts, or else the first source that knows."""
    fields = {}
    for features in zip(*(layout.features for layout in layouts), strict=True):
        pairs = list(zip(features, sources, strict=True))
        if features[0].kind == "numbers" and any(set(own.fields) & source.fields.keys() for own, source in pairs):
            by_source = (meanings_of(own, source) for own, source in pairs)
            best = (min(offered, key=_rank) for offered in zip(*by_source, strict=True))
            fields[features[0].name] = FieldMeanings(features[0].names or (), tuple(best))
    return Meanings(fields)


def meanings_of(feature: Feature, source: Meanings) -> list[Meaning]:
    found = []
    for part in feature.parts:
        known = source.fields.get(part.field, FieldMeanings((), ()))
        by_name = dict(zip(known.labels, known.meanings, strict=True))
        is_comparable = not part.is_whole or len(known.meanings) == part.width
        for each in part.dimensions:
            by_place = source.at((part.field, each.column)) if is_comparable else NOT_SEEN
            found.append(by_place if each.name is None else by_name.get(each.name, NOT_SEEN))
    return found


def _rank(meaning: Meaning) -> tuple[bool, ...]:
    return (
        meaning.basis != "set by the user",
        meaning is NOT_SEEN,
        meaning.kind == "unknown",
        meaning.basis == "guessed",
    )


def corrections_in(meanings: Meanings) -> dict[str, str]:
    """Returns the meanings that a user has set, as a layout gives them."""
    found: dict[str, str] = {}
    for name, known in meanings.fields.items():
        found |= keyed(name, known.labels, list(map(_as_set, known.meanings)))
    return found


def _as_set(meaning: Meaning) -> str | None:
    if meaning.basis != "set by the user":
        return None
    return spell_meaning(meaning.kind, meaning.closed if meaning.closed_basis == meaning.basis else None)


def remember_corrections(out: Path, meanings: Meanings) -> None:
    """Makes them the written dataset's layout on this machine, in place of those of any earlier export there."""
    stored, corrections = Corrections("layouts", open_dataset(out).identity), corrections_in(meanings)
    if corrections or stored.read().get("meanings"):
        stored.update({"meanings": corrections or None})
