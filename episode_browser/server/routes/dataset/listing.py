"""The episodes that a filter picks, a page at a time."""

from ....analysis.insights_json import measures_at
from ....analysis.scan import Snapshot
from ....curation.selection import Selection
from ....formatting import size_text
from ....loaders.limits import MB
from ....player.values import number
from ...state import DatasetScan
from ..endpoint import Call
from ..reviews.serialisers import review_spec, shown
from ..reviews.targets import selection_stamp
from .findings import described, whole_number
from .payloads import Listing, Row

FINDINGS_OF_A_ROW = 8
PAGE_SIZE, MAX_PAGE_SIZE = 48, 120
COSTLY_GALLERY = 50 * MB


def episodes(call: Call) -> Listing:
    """`?around=` asks for the page that has an episode in its middle, whether or not that matches."""
    size = min(whole_number(call.query, "size") or PAGE_SIZE, MAX_PAGE_SIZE)
    selection = Selection.from_query(call.query)
    page, around = whole_number(call.query, "page") or 1, whole_number(call.query, "around")
    return page_of_episodes(call.scan, selection, page, size, around, with_motion="measures" in call.query)


def page_of_episodes(
    scan: DatasetScan,
    selection: Selection,
    page: int,
    size: int = PAGE_SIZE,
    around: int | None = None,
    *,
    with_motion: bool = False,
) -> Listing:
    snapshot = scan.snapshot()
    chosen = selection.matches(scan, snapshot)
    stamp, matching = selection_stamp(scan, snapshot.statistics.ids[chosen]), int(chosen.sum())
    centre = scan.dataset.position_of(around) if around is not None and scan.dataset.has_episode(around) else None
    if centre is not None:
        chosen[centre] = True
    order = selection.ordered(snapshot, chosen)
    pages = max(-(-len(order) // size), 1)
    page = min(page, pages)
    start = (page - 1) * size
    if centre is not None:
        start = max(min(int((order == centre).argmax()) - size // 2, len(order) - size), 0)
    rows = _rows(scan, snapshot, order[start : start + size].tolist(), with_motion=with_motion)
    cost = scan.bytes_to_read(len(rows)) or 0
    return {
        "rows": rows,
        "pictureCost": size_text(cost) if cost > COSTLY_GALLERY else None,
        "matching": matching,
        "isScanning": scan.is_running,
        "page": page,
        "pages": pages,
        "isPartial": selection.is_partial(snapshot),
        "selection": stamp,
        "shown": shown(scan.review_store.catalogue, listed=[row["id"] for row in rows]),
        "edition": scan.name,
    }


def _rows(scan: DatasetScan, snapshot: Snapshot, positions: list[int], *, with_motion: bool) -> list[Row]:
    statistics, assessment, reviews = snapshot.statistics, snapshot.assessment, scan.readable_reviews()
    tasks, without_frames = list(statistics.task_numbers), snapshot.without_frames
    in_doubt = {episode for each in reviews.unsettled for episode in each.candidates}

    def row(at: int) -> Row:
        episode = int(statistics.ids[at])
        findings = sorted(assessment.against(at), key=lambda finding: finding in assessment.handled)
        return {
            "id": episode,
            "length": number(statistics.lengths[at]),
            "task": tasks[statistics.tasks[at]] if statistics.tasks[at] >= 0 else None,
            "return": number(statistics.returns[at]),
            "success": bool(statistics.successes[at]) if statistics.successes[at] >= 0 else None,
            "isScanned": bool(statistics.is_scanned[at]),
            "isWithoutFrames": bool(without_frames[at]),
            "findings": [described(finding, snapshot, reviews) for finding in findings[:FINDINGS_OF_A_ROW]],
            "review": review_spec(reviews.of(episode)),
            "isInDoubt": episode in in_doubt,
            "measures": measures_at(snapshot, at) if with_motion else {},
        }

    return list(map(row, positions))
