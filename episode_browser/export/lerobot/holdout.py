"""Chooses the episodes that are held out for validation."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence

TOLERANCE = 0.25  # To suit LeRobot's way of counting, the held-out count may stray by this share from what was asked.


def held_out(tasks: Sequence[str], groups: Sequence[Sequence[int]], digests: Sequence[int], share: float) -> set[int]:
    """Returns the numbers of about `share` of the episodes, spread over the tasks, with each group whole or not at all.

    The choice looks random, but goes by the episodes' digests, so most of it stays when some are added or dropped.
    """
    wanted = min(max(round(share * len(tasks)), 1), len(tasks) - 1)
    left, chosen, passed = _quotas(Counter(tasks), wanted), set[int](), []
    wanted = left.total()
    for group in sorted(groups, key=lambda group: _shuffled(min(digests[number] for number in group))):
        own = Counter(tasks[number] for number in group)
        if all(left[task] >= count for task, count in own.items()):
            left.subtract(own)
            chosen.update(group)
        else:
            passed.append(group)
    # Groups may be too large for their tasks' quotas. They are then taken while that brings the count nearer.
    for group in sorted(passed, key=len):
        is_nearer = not chosen or len(group) < 2 * (wanted - len(chosen))
        if is_nearer and len(chosen) + len(group) < len(tasks):
            chosen.update(group)
    return chosen


def _shuffled(key: int | str) -> bytes:
    return hashlib.sha256(ascii(key).encode()).digest()


def _quotas(sizes: Counter[str], wanted: int) -> Counter[str]:
    """Counts as LeRobot's `eval_split` does if that comes near enough, and otherwise in proportion."""
    by_size = Counter(sizes.values())

    def total(share: float) -> int:
        return sum(math.ceil(size * share) * tasks for size, tasks in by_size.items())

    low, high = 0.0, 1.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if total(middle) < wanted else (low, middle)
    share = min(low, high, key=lambda share: abs(total(share) - wanted) if total(share) else math.inf)
    quotas = Counter({task: math.ceil(size * share) for task, size in sizes.items()})
    if abs(quotas.total() - wanted) <= TOLERANCE * wanted and all(quotas[task] < sizes[task] for task in sizes):
        return quotas
    exact = {task: size * wanted / sizes.total() for task, size in sizes.items()}
    quotas = Counter({task: int(count) for task, count in exact.items()})
    # A task's last episode is held out only if no other task can spare one.
    order = sorted(exact, key=lambda task: (quotas[task] + 1 >= sizes[task], -(exact[task] % 1), _shuffled(task)))
    quotas.update(order[: wanted - quotas.total()])
    return quotas


def eval_split_for(sizes: Mapping[str, int], held: Mapping[str, int]) -> float | None:
    """Returns a short share for which LeRobot, which rounds each task's share up, holds out just these counts."""
    most = min(held.get(task, 0) / size for task, size in sizes.items())
    for digits in range(1, 10):
        share = math.floor(most * 10.0**digits) / 10.0**digits
        if 0 < share < 1 and all(math.ceil(size * share) == held.get(task, 0) for task, size in sizes.items()):
            return share
    return None
