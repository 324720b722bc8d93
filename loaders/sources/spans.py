"""Joins byte ranges that are cheaper to fetch together."""

from collections.abc import Iterable

from ..limits import MB

SMALL_GAP = 4096
ROUND_TRIP_GAP = MB // 4  # about what a line carries while a request is under way
FEW_REQUESTS = 12
LARGEST_JOINED = 2 * MB  # a reader of columns takes turns among them, so large ones are each read on their own


def merged(spans: Iterable[range]) -> list[range]:
    """Neighbours are joined across small gaps, and across larger ones if that saves many requests for few bytes."""
    joined, gap = _join(sorted(filter(None, spans), key=lambda span: span.start), SMALL_GAP), SMALL_GAP
    most = 1.5 * sum(map(len, joined)) + MB
    while len(joined) > FEW_REQUESTS and gap < ROUND_TRIP_GAP:
        gap *= 2
        wider = _join(joined, gap)
        if sum(map(len, wider)) > most:
            break
        joined = wider
    return joined


def _join(spans: list[range], gap: int) -> list[range]:
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        if span.start - last.stop <= gap and span.stop - last.start <= LARGEST_JOINED:
            joined[-1] = range(last.start, max(last.stop, span.stop))
        else:
            joined.append(span)
    return joined
