"""Episodes that go on in the next file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...errors import ReadWarning, short_list
from ...model.dataset import Field
from .boundaries import flags_in_row, progress_columns
from .containers import Contents
from .listing import Part
from .views import joined

SHARD = re.compile(r"[0-9]-of-[0-9]|(?<![a-z])(part|shard|chunk)(?![a-z])", re.IGNORECASE)
LONGEST_PAUSE = 3  # times the longest within the episode


def episodes_of(
    parts: Sequence[Part], paths: Sequence[str], read: Callable[[Part], Contents]
) -> tuple[list[list[Part]], list[ReadWarning]]:
    """Groups the parts into episodes. The same number in two files proves little: each day may begin with 0."""
    labels = [label for label, _ in groupby(part.label for part in parts)]
    is_one_numbering = len(set(labels)) == len(labels)
    episodes, doubts = [[parts[0]]], []
    for part in parts[1:]:
        before, goes_on = episodes[-1][-1], False
        has_same_label = part.label is not None and part.label == before.label
        if has_same_label and part.rows is not None and part.file == before.file + 1:
            told = _goes_on(read(before), read(part))
            may_begin_again = part.label == labels[0] and not SHARD.search(paths[part.file])
            goes_on = is_one_numbering and not may_begin_again if told is None else told
            if told is None and not goes_on:
                doubts.append(paths[part.file])
        if goes_on:
            episodes[-1].append(part)
        else:
            episodes.append([part])
    text = (
        f"{short_list(doubts, 3)}: the first episode has the number of the last in the file before, but no step "
        "counter or clock shows that it goes on. They are taken for two episodes."
    )
    return episodes, [ReadWarning(text)] if doubts else []


def _goes_on(before: Contents, after: Contents) -> bool | None:
    """Judges by flags, step counters and clocks whether an episode continues. Returns None if none of them tells."""
    (_, has_ended), (begins, is_end_held) = flags_in_row(before.arrays, -1), flags_in_row(after.arrays, 0)
    if begins or (has_ended and not is_end_held):
        return False
    earlier, later, verdicts = progress_columns(before.arrays), progress_columns(after.arrays), []
    for name in earlier.keys() & later.keys():
        periods, pause = np.r_[np.diff(earlier[name]), np.diff(later[name])], later[name][0] - earlier[name][-1]
        if periods.any() and (periods >= 0).all() and np.isfinite(pause) and pause:
            verdicts.append(0 < pause <= LONGEST_PAUSE * periods.max())
    return all(verdicts) if verdicts else None


def join(pieces: Sequence[Contents], files: Sequence[str]) -> Contents:
    """Joins the parts of an episode. An array that one lacks, or holds in another form, is listed as not read."""
    whole = replace(
        pieces[0],
        arrays={},
        unread={name: field for piece in pieces for name, field in piece.unread.items()},
        warnings=list(dict.fromkeys(warning for piece in pieces for warning in piece.warnings)),
    )
    for name in dict.fromkeys(name for piece in pieces for name in piece.arrays):
        first = next(piece.arrays[name] for piece in pieces if name in piece.arrays)
        are_alike = [name in piece.arrays and piece.arrays[name].holds == first.holds for piece in pieces]
        if all(are_alike):
            whole.arrays[name] = joined([piece.arrays[name] for piece in pieces])
        else:
            cause = f"not all of them have {name} as {first.holds}"
            text = f"This episode is spread over {short_list(files, 3)}, but {cause}, so it is left out."
            whole.unread[name] = Field(name, "extra", "not read")
            whole.warnings.append(ReadWarning(text))
    return whole
