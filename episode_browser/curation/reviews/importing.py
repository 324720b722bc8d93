"""Works out what a file of reviews means for a dataset, before anything is changed."""

from collections import Counter
from dataclasses import dataclass, field, replace

from ...loaders.errors import DatasetError, counted, short_list
from ...loaders.model import short_digest
from . import values
from .catalogue import Catalogue
from .files.reading import CORRECT, read_file
from .files.rewriting import is_rewriting
from .files.rows import Row
from .matching import Match, match
from .on_demand import read_until_matched
from .review import FEWEST_STEPS, Edit, Note, Review, cut_out, note_edit, segment_edit
from .state import Reviews

NAMED = 8
EFFECTS = {
    "keep": ("Keeps", "episode"),
    "drop": ("Drops", "episode"),
    "trim": ("Trims", "episode"),
    "cut": ("Cuts steps out of", "episode"),
    "outcome": ("Sets the outcome of", "episode"),
    "tag": ("Adds", "tag"),
    "task": ("Sets the task of", "episode"),
    "segment": ("Adds", "segment"),
    "note": ("Adds", "note"),
    "dismissed": ("Dismisses", "finding"),
}
BY_NUMBER = "The file does not show whether these are the same recordings, so they are matched by number"
TOO_SHORT = "The file's trim and cuts are skipped, because with the stored ones they would leave too few steps"
REWRITTEN = "A spreadsheet seems to have rewritten a note or a task as a number or a date, so the earlier text stays"


@dataclass(frozen=True)
class Preview:
    changed: int
    """The number of episodes that would change."""
    lines: list[str]
    cautions: list[str]
    stamp: str
    """The import sends this hash back, to prove that it does what was shown."""


@dataclass
class Import:
    """An import adds and replaces, and never erases: what the file leaves empty stays as it is."""

    given: dict[int, Review] = field(default_factory=dict)
    """The file's reviews, by the number that each episode has in this dataset."""
    moved: list[int] = field(default_factory=list)
    """This list and the next two hold episode numbers as the file gives them."""
    by_number: list[int] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """The unknown columns or keys."""
    revision: str = ""
    """The dataset's revision, for which the numbers hold."""
    is_from_cells: bool = False
    rewritten: set[int] = field(default_factory=set)
    """The episodes, by this dataset's numbers, whose rows visibly were rewritten by a spreadsheet."""
    lengths: dict[int, int] = field(default_factory=dict)
    """It has the episodes to which the file gives a trim or cuts."""

    def _leaves_too_few(self, review: Review) -> bool:
        if (length := self.lengths.get(review.episode)) is None:
            return False
        after = review.edited(_merging_edits(review, self.given[review.episode]))
        return bool(after.cuts) and after.kept_steps(length) < FEWEST_STEPS

    def _without_rewritten_texts(self, review: Review) -> Review:
        """Returns the file's review, less any text that is a spreadsheet's rewriting of the stored review's."""
        given = self.given[review.episode]
        if not self.is_from_cells:
            return given
        # Only the columns `task` and `note` are exposed to that, and a note from there has no author.
        notes = tuple(
            note
            for note in given.notes
            if note.author
            or not any(old.step == note.step and is_rewriting(note.text, old.text) for old in review.notes)
        )
        return replace(
            given, notes=notes, task=None if is_rewriting(given.task or "", review.task or "") else given.task
        )

    def edits_for(self, review: Review) -> list[Edit]:
        given = self._without_rewritten_texts(review)
        return _merging_edits(review, replace(given, trim=None, cuts=()) if self._leaves_too_few(review) else given)

    def preview(self, reviews: Reviews) -> Preview:
        counts, replaced, rewritten, changes = Counter[str](), list[int](), set(self.rewritten), list[object]()
        for episode in sorted(self.given):
            review = reviews.of(episode)
            edits = review.effective(self.edits_for(review))
            counts.update(edit.value if edit.part == "verdict" else edit.part for edit in edits)
            lost = [edit.replaces(review) for edit in edits]
            if any(lost):
                replaced.append(episode)
            if edits:
                changes.append((episode, edits, lost))
            if self._without_rewritten_texts(review) != self.given[episode]:
                rewritten.add(episode)
        too_short = [episode for episode in sorted(self.lengths) if self._leaves_too_few(reviews.of(episode))]
        cautions = [
            replaced and f"It replaces a stored verdict, outcome, trim or task in {_named(replaced)}.",
            too_short and f"{TOO_SHORT}: {_named(too_short)}.",
            self.by_number and f"{BY_NUMBER}: {_named(self.by_number)}.",
            rewritten and f"{REWRITTEN}: {_named(sorted(rewritten))}.",
            self.ignored and f"These unknown columns or keys are ignored: {short_list(self.ignored, NAMED)}.",
            self.left_out
            and f"Skipped, because they are missing or different in this dataset: {_named(self.left_out)}.",
        ]
        lines = [f"{verb} {counted(counts[key], noun)}." for key, (verb, noun) in EFFECTS.items() if counts[key]]
        if self.moved:
            lines.append(f"Applies the reviews of the file's {_named(self.moved)} under new episode numbers.")
        stamp = f"{short_digest([ascii((self.revision, changes)).encode()]):x}"
        return Preview(len(changes), lines, [text for text in cautions if text], stamp)


def plan_import(name: str, data: bytes, catalogue: Catalogue, most_read: int) -> Import:
    """Raises DatasetError for a fault in the file. Reads up to `most_read` episodes to match its rows."""
    every_row = read_file(name, data, catalogue.dataset.episode_ids)
    rows = [row for row in every_row if not row.review.is_blank]
    numbers = [row.review.episode for row in rows if row.seen.content]
    read_until_matched(catalogue, numbers, lambda: (_match(row, catalogue).status for row in rows), most_read)
    plan = Import(
        ignored=sorted({key or "(no name)" for row in every_row for key in row.ignored}), revision=catalogue.revision
    )
    for row in rows:
        episode = _episode_of(row, catalogue, plan)
        if episode is None or episode in plan.given:
            plan.left_out.append(row.review.episode)
            continue
        plan.is_from_cells = row.is_from_cells
        if row.is_rewritten:
            plan.rewritten.add(episode)
        try:
            plan.given[episode] = _checked_against(row.review, episode, catalogue)
        except ValueError as error:
            raise DatasetError(name, f"in {row.where}, {error}", CORRECT) from error
        if row.review.trim or row.review.cuts:
            plan.lengths[episode] = catalogue.true_length(episode)
    if rows and not plan.given:
        cause = "none of its reviews is of an episode in this dataset"
        raise DatasetError(name, cause, "Open the dataset, or the revision, that it was made for.")
    return plan


def _merging_edits(review: Review, given: Review) -> list[Edit]:
    single = [Edit("verdict", given.verdict), Edit("trim", given.trim), Edit("task", given.task)]
    single += [Edit("outcome", given.outcome), cut_out(given.cuts)]
    notes = {(note.step, note.text): note for note in review.notes}
    segments = {(each.first, each.last, each.label): each for each in review.segments}
    return [
        *(edit for edit in single if edit.value),
        *(segment_edit(segments.get((each.first, each.last, each.label), each)) for each in given.segments),
        *(note_edit(notes.get((note.step, note.text)) or _with_free_id(note, review)) for note in given.notes),
        *(Edit("dismissed", value=True, item=check) for check in given.dismissed),
        *(Edit("tag", value=True, item=tag) for tag in given.tags),
    ]


def _match(row: Row, catalogue: Catalogue) -> Match:
    """A row that says nothing of its dataset is meant for this one."""
    seen = row.seen
    return match(
        seen if seen.revision or seen.listing or seen.content else replace(seen, revision=catalogue.revision), catalogue
    )


def _episode_of(row: Row, catalogue: Catalogue, plan: Import) -> int | None:
    found, number = _match(row, catalogue), row.review.episode
    episode = found.episode
    if episode is None and number in found.candidates and not _is_contradicted(row, catalogue):
        episode = number
    if episode is None or len({row.seen.length, catalogue.length(episode)} - {None}) > 1:
        return None
    if found.episode is None:
        plan.by_number.append(number)
    elif episode != number:
        plan.moved.append(number)
    return episode


def _is_contradicted(row: Row, catalogue: Catalogue) -> bool:
    """Whether anything shows that the episode with the row's number is another recording."""
    contents = {row.seen.content, catalogue.content(row.review.episode)} - {0}
    return row.is_unsettled or row.seen.listing not in ("", catalogue.listing) or len(contents) > 1


def _checked_against(review: Review, episode: int, catalogue: Catalogue) -> Review:
    steps = [(note.step, "note") for note in review.notes if note.step is not None]
    steps += [(segment.last, "segment") for segment in review.segments]
    steps += [(review.trim[1], "trim")] if review.trim else []
    steps += [(last, "cut") for _, last in review.cuts]
    for step, name in steps:
        values.require_step(step, catalogue.true_length(episode), name)
    if review.cuts and review.kept_steps(catalogue.true_length(episode)) < FEWEST_STEPS:
        raise ValueError(f"the trim and the cuts leave fewer than {FEWEST_STEPS} steps, so drop the episode instead")
    is_whole = review.trim and review.trim == (0, catalogue.true_length(episode) - 1)
    return replace(review, episode=episode, trim=None if is_whole else review.trim)


def _with_free_id(note: Note, review: Review) -> Note:
    """A note that was imported before may have been edited since, and is not to be overwritten."""
    taken = {each.id for each in review.notes}
    return _with_free_id(replace(note, id=f"{note.id}+"), review) if note.id in taken else note


def _named(episodes: list[int]) -> str:
    return f"{'episodes' if len(episodes) > 1 else 'episode'} {short_list(episodes, NAMED)}"
