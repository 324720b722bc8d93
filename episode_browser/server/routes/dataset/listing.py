"""A stretch of the episodes or moments that a selection picks."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from starlette.exceptions import HTTPException

from ....curation.query import QueryError
from ....curation.selection import Selection
from ....curation.table import Answer, EpisodeTable, around, ask, table_of
from ....curation.table.classes import Classes, classes_of
from ....formatting import size_text
from ....loaders.limits import MB
from ....player.values import number
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews.serialisers import review_spec, shown
from ..reviews.targets import selection_stamp
from .findings import described, whole_number
from .payloads import Legend, Listing, Row, RowGroup
from .state import pictured_camera

FINDINGS_OF_A_ROW = 8
USUAL_SIZE, MOST_ROWS, MOST_COLUMNS = 48, 1000, 40
COLOURS = 7
LONGEST_CELL = 500
COSTLY_GALLERY, TILES_ON_SCREEN = 50 * MB, 120
FIRST_RANKING_S = 1
SEARCH_S = 0.7
"""A search of steps answers after this long with what it has, and the page asks for more."""


def episodes(call: Call) -> Listing:
    """`start` and `size` choose the rows. `around` asks for episodes, with that one in their middle, match or not."""
    scan, query, selection = call.scan, call.query, Selection.from_query(call.query)
    size, start = min(whole_number(query, "size") or USUAL_SIZE, MOST_ROWS), whole_number(query, "start") or 0
    centre, has_new_order = whole_number(query, "around"), False
    if centre is not None and scan.dataset.has_episode(centre):
        table = table_of(scan, ranking=selection.ranking)
        answer, positions, index, problem = around(scan, table, selection, scan.dataset.position_of(centre))
        spans, likeness, start, selection = None, None, index - size // 2, Selection() if problem else selection
    else:
        table, answer, has_new_order = _steady_answer(scan, selection)
        positions, spans, likeness = answer.positions, answer.spans, answer.likeness
    start = max(min(start, len(positions) - size), 0)
    window = slice(start, start + size)
    remarks = list(answer.remarks)
    colours = colours_of(table, query.get("colour", ""), remarks)
    names = _shown_columns(table, query.get("columns"), [*answer.names, *([colours[0]] if colours else [])])
    rows = _rows(table, positions[window].tolist(), names)
    for at, row in enumerate(rows, start):
        row["span"] = None if spans is None else spans[at].tolist()
        row["likeness"] = None if likeness is None else float(likeness[at])
        row["colour"] = int(colours[1].indexes[positions[at]]) if colours else None
    cost = scan.bytes_to_read(min(len(answer.episodes), TILES_ON_SCREEN)) or 0
    return {
        "rows": rows,
        "start": start,
        "total": len(positions),
        "matching": len(answer.episodes),
        "areMoments": spans is not None,
        "question": {"where": _as_one(selection), "sort": selection.sort, "group": selection.group},
        "columns": [{"name": name, "kind": table.columns[name].kind} for name in names],
        "named": [name for name in names if name in answer.names or (colours and name == colours[0])],
        "groups": _groups(answer),
        "legend": _legend(table, colours, answer),
        "remarks": remarks,
        "pictureCost": size_text(cost) if cost > COSTLY_GALLERY else None,
        "sceneCamera": pictured_camera(scan, table.snapshot),
        "isScanning": scan.is_running,
        "isSearching": bool(answer.reach and answer.reach.is_searching),
        "isPartial": answer.is_partial,
        "selection": selection_stamp(scan, answer.ids, answer.spans),
        "shown": shown(scan.review_store.catalogue, listed=[row["id"] for row in rows]),
        "edition": scan.name,
        "ranking": table.ranking.name if _is_ranked(table, selection, answer) else "",
        "hasNewOrder": has_new_order,
        "leastLikeness": float(likeness.min()) if likeness is not None and len(likeness) else None,
    }


def _steady_answer(scan: DatasetScan, selection: Selection) -> tuple[EpisodeTable, Answer, bool]:
    """Keeps to the ranking that the page names for as long as the newest would move a row, and says whether it would.

    Otherwise the newest is taken, since its reasons are the better ones.
    """
    table = table_of(scan, ranking=selection.ranking)
    answer = ask(scan, table, selection, SEARCH_S)
    if not _is_ranked(table, selection, answer) or (answer.reach and answer.reach.is_searching):
        return table, answer, False
    # A scan that only has to load what is stored ends in a moment, and a page would otherwise keep a blank ranking.
    is_pinned = table.ranking.name == selection.ranking
    if not is_pinned and scan.job and not table.ranking.survey.is_scanned.any():
        scan.job.ended.wait(FIRST_RANKING_S)
    newest = table_of(scan)
    newer = ask(scan, newest, selection, SEARCH_S)
    if is_pinned and _rows_in_order(newer) != _rows_in_order(answer):
        return table, answer, True
    return newest, newer, False


def _rows_in_order(answer: Answer) -> tuple[object, ...]:
    """The headings of groups take room too."""
    return answer.ids.tobytes(), None if answer.spans is None else answer.spans.tobytes(), _groups(answer)


def _is_ranked(table: EpisodeTable, selection: Selection, answer: Answer) -> bool:
    return bool(selection.like) or any(table.columns[name].family == "Look" for name in answer.names)


def _as_one(selection: Selection) -> str:
    """The page has one box for both kinds of condition."""
    if selection.where and selection.when:
        return f"({selection.where}) and ({selection.when})"
    return selection.where or selection.when


def colours_of(table: EpisodeTable, name: str, remarks: list[str]) -> tuple[str, Classes] | None:
    """A colour does not change which episodes are listed, so an unknown one only earns a remark."""
    try:
        column = table.column_named(name) if name else None
    except QueryError as error:
        remarks.append(f"Nothing is coloured, since {error.cause}. {error.remedy}")
        return None
    return (column.name, classes_of(column, COLOURS)) if column else None


def _legend(table: EpisodeTable, colours: tuple[str, Classes] | None, answer: Answer) -> Legend | None:
    if colours is None:
        return None
    name, classes = colours
    is_ordered = table.columns[name].kind in ("number", "date")
    return {"name": name, "isOrdered": is_ordered, "named": classes.named, "classes": _counted(classes, answer)}


def _groups(answer: Answer) -> list[RowGroup]:
    return [group for group in _counted(answer.groups, answer) if group["count"]] if answer.groups else []


def _counted(classes: Classes, answer: Answer) -> list[RowGroup]:
    counts = np.bincount(classes.indexes[answer.positions], minlength=len(classes.labels)).tolist()
    return [
        {"label": label, "condition": condition, "count": count}
        for label, condition, count in zip(classes.labels, classes.conditions, counts, strict=True)
    ]


def _shown_columns(table: EpisodeTable, asked: str | None, named: Sequence[str]) -> list[str]:
    """`asked` is a JSON list. The findings and the review have cells of their own."""
    named = [name for name in named if table.columns[name].family not in ("Findings", "Review")]
    if not asked:
        return table.usual_columns(named)
    try:
        names = [name for name in (*json.loads(asked), *named) if name in table.columns and name != "episode"]
    except (RecursionError, TypeError, ValueError):
        raise HTTPException(400, "`columns` must be a list of names.") from None
    return list(dict.fromkeys(names))[:MOST_COLUMNS]


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, bool) or (isinstance(value, int) and abs(value) < 2**53):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value))[:LONGEST_CELL]


def _rows(table: EpisodeTable, positions: list[int], names: list[str]) -> list[Row]:
    snapshot, reviews, assessment = table.snapshot, table.reviews, table.snapshot.assessment
    statistics, taken = snapshot.statistics, np.array(positions, np.int64)
    cells = {
        name: table.columns[name].values.take(taken).to_pylist() for name in ("task", "outcome", "unsettled", *names)
    }
    without_frames = snapshot.without_frames

    def row(index: int, at: int) -> Row:
        episode = int(statistics.ids[at])
        findings = sorted(assessment.against(at), key=lambda finding: finding in assessment.handled)
        return {
            "id": episode,
            "length": number(statistics.lengths[at]),
            "task": cells["task"][index],
            "outcome": cells["outcome"][index],
            "isScanned": bool(statistics.is_scanned[at]),
            "isWithoutFrames": bool(without_frames[at]),
            "findings": [described(finding, snapshot, reviews) for finding in findings[:FINDINGS_OF_A_ROW]],
            "review": review_spec(reviews.of(episode)),
            "isInDoubt": cells["unsettled"][index],
            "values": {name: _cell(cells[name][index]) for name in names},
            "span": None,
            "reasons": [asdict(reason) for reason in table.ranking.reasons(at)],
            "likeness": None,
            "colour": None,
        }

    return [row(index, at) for index, at in enumerate(positions)]
