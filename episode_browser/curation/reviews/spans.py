"""Sets of steps, each held as sorted spans that neither overlap nor touch."""

from collections.abc import Iterable

Span = tuple[int, int]
"""The first and the last step, both included."""


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    result: list[Span] = []
    for first, last in sorted(spans):
        if result and first <= result[-1][1] + 1:
            result[-1] = result[-1][0], max(result[-1][1], last)
        else:
            result.append((first, last))
    return tuple(result)


def without(spans: Iterable[Span], removed: Iterable[Span]) -> tuple[Span, ...]:
    result, holes = [], merged(removed)
    for first, last in spans:
        start = first
        for hole_first, hole_last in holes:
            if hole_first <= last and hole_last >= start:
                result.append((start, hole_first - 1))
                start = hole_last + 1
        result.append((start, last))
    return tuple((first, last) for first, last in result if first <= last)


def step_count(spans: Iterable[Span]) -> int:
    return sum(last - first + 1 for first, last in spans)
