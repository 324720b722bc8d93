"""Judges a task's episodes by where they leave the things in the scene.

Successes end alike, once each episode's start and goal are allowed for. So do many failures, and they may be the
majority. The endings are therefore sorted into groups first, and the group that achieves most is taken for the task.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...analysis.meaning import subsample
from ...loaders.readers import Array

FEWEST_EPISODES, MOST_FITTED = 10, 200
SMALLEST_GROUP, FEWEST_SUCCESSES, MOST_GROUPS, ROUNDS = 4, 6, 5, 6
LEAST_SUCCESSES = 0.2  # A smaller share of the episodes is not taken for the task, however alike they end.
USUAL_QUANTILE = 0.85  # The episodes that do the task are among those that move things most.
# These are shares of how far the things usually travel.
STATIC, UNTOUCHED, LEAST_TOLERANCE, SHORTEST_WAY = 0.03, 0.15, 0.15, 0.35
DEVIATIONS = 6  # A group reaches this many median deviations from its middle.
TIGHT = 0.7  # In the dimensions that make up most of it, a group must reach less than this share of the way travelled.
GOAL_APPROACHED = 0.6  # A fixed place is a goal if a group leaves no more than this share of the way to it.
AT_GOAL = 0.35  # Within this share of the way, an ending as near as the successes' is one, from whichever side.
FAR_ENOUGH = 0.7  # Without a goal, this share of the usual travel may be another way to do the task.
CLEAR_MAJORITY = 0.6
UPRIGHT, TIPPED = np.radians(20), np.radians(60)

Fault = Literal["untouched", "off goal", "elsewhere", "tipped"]


@dataclass(frozen=True, eq=False)
class Scene:
    """Each array has a row for each episode, and a column for each dimension."""

    starts: Array
    ends: Array
    spans: Array

    def __len__(self) -> int:
        return len(self.starts)

    def rows(self, chosen: Array) -> "Scene":
        return Scene(self.starts[chosen], self.ends[chosen], self.spans[chosen])

    def columns(self, chosen: Array | slice) -> "Scene":
        return Scene(self.starts[:, chosen], self.ends[:, chosen], self.spans[:, chosen])


@dataclass(frozen=True)
class Failure:
    fault: Fault
    column: int  # This dimension shows it best.
    miss: float = 0  # It ends so far from where it should, in that dimension's unit.
    tolerance: float = 0


@dataclass(frozen=True)
class Judgement:
    failures: dict[int, Failure]  # The keys are rows of the scene.
    typical: int  # This row ends most as the task should.
    successes: int
    has_goal: bool


@dataclass(frozen=True, eq=False)
class _Group:
    """Each moving dimension ends at an offset from an anchor: the start of some dimension, or else zero."""

    anchors: Array
    offsets: Array
    tolerances: Array


class _Task:
    """Lengths are in units of the things' usual travel. The last anchor is zero."""

    def __init__(self, scene: Scene, may_move: Array) -> None:
        is_angle = _is_angle(scene)
        spans = np.quantile(scene.spans, USUAL_QUANTILE, axis=0)
        usual = spans * may_move
        self.units = np.where(is_angle, np.pi, float(np.linalg.norm(usual[~is_angle])) or 1)
        self.moving = np.flatnonzero(usual / self.units > STATIC)
        self.static = np.flatnonzero(spans / self.units <= STATIC)
        self.usual, self._is_angle = (usual / self.units)[self.moving], is_angle[self.moving]
        self.anchors = np.column_stack([scene.starts / self.units, np.zeros(len(scene))])
        self.ends = (scene.ends / self.units)[:, self.moving]
        self.travels = np.linalg.norm((scene.spans / self.units)[:, self.moving], axis=1)
        self.displacements = np.linalg.norm(self._wrapped(self.ends - self.anchors[:, self.moving]), axis=1)
        self.zero = len(self.units)

    def _wrapped(self, differences: Array) -> Array:
        return np.where(self._is_angle, (differences + 1) % 2 - 1, differences)

    def misses(self, group: _Group, rows: Array) -> Array:
        return np.abs(self._wrapped(self.ends[rows] - self.anchors[rows][:, group.anchors] - group.offsets))

    def holds(self, group: _Group, rows: Array) -> Array:
        return np.asarray((self.misses(group, rows) <= group.tolerances).all(axis=1))

    def groups(self, rows: Array) -> list[_Group]:
        """Finds the densest group, then the densest among the rest, and so on."""
        found: list[_Group] = []
        while len(rows) >= SMALLEST_GROUP and len(found) < MOST_GROUPS:
            candidates = [self._grown(anchors, rows) for anchors in self._likely_anchors(rows)]
            found.append(max(candidates, key=lambda group: self._density(group, rows)))
            rows = rows[~self.holds(found[-1], rows)]
        return found

    def _density(self, group: _Group, rows: Array) -> float:
        return float(self.holds(group, rows).sum() / np.minimum(group.tolerances, 1).prod())

    def _likely_anchors(self, rows: Array) -> list[Array]:
        """A thing may end at a fixed place, at a distance from its start, or where something else lies."""
        lead, few = int(self.usual.argmax()), max(len(rows) // 4, 1)
        residuals = np.sort(self.ends[rows, lead, None] - self.anchors[rows, :-1], axis=0)
        widths = (residuals[few:] - residuals[:-few]).min(axis=0)
        shifts = {0, *(np.argsort(widths)[:3] - self.moving[lead]).tolist()}
        shifted = [self.moving + shift for shift in sorted(shifts)]
        valid = [np.where((each >= 0) & (each < self.zero), each, self.zero) for each in shifted]
        return [np.full(len(self.moving), self.zero), *valid]

    def _grown(self, anchors: Array, rows: Array) -> _Group:
        """It starts from the few that end most alike, and takes in others until it comes to a gap."""
        residuals, few = self.ends[rows] - self.anchors[rows][:, anchors], max(len(rows) // 8, SMALLEST_GROUP)
        apart = np.abs(self._wrapped(subsample(residuals, 50)[:, None] - residuals)).mean(axis=2)
        members = rows[np.sort(np.argsort(apart[np.sort(apart)[:, few - 1].argmin()])[:few])]
        for turn in range(ROUNDS):
            group = self._fitted(members, anchors, may_change=turn > 0)
            anchors, grown = group.anchors, rows[self.holds(group, rows)]
            if len(grown) < 2 or (turn and np.array_equal(grown, members)):
                break
            members = grown
        return group

    def _fitted(self, members: Array, anchors: Array, *, may_change: bool) -> _Group:
        # The axes are the episode, the anchor and the moving dimension.
        residuals = self.ends[members, None] - self.anchors[members, :, None]
        residuals = residuals[0] + self._wrapped(residuals - residuals[0])
        middles = np.median(residuals, axis=0)
        deviations, each = np.median(np.abs(residuals - middles), axis=0), np.arange(len(anchors))
        if may_change and len(members) >= 2 * SMALLEST_GROUP:
            # Among many anchors, one is a little better by chance.
            anchors = np.where(deviations.min(axis=0) < deviations[anchors, each] / 2, deviations.argmin(0), anchors)
        tolerances = np.maximum(DEVIATIONS * deviations[anchors, each], LEAST_TOLERANCE)
        return _Group(anchors, middles[anchors, each], tolerances)

    def is_tight(self, group: _Group) -> bool:
        is_tight = group.tolerances < TIGHT * self.usual
        return bool(np.linalg.norm(self.usual[is_tight]) >= CLEAR_MAJORITY * np.linalg.norm(self.usual))

    def way_left(self, groups: list[Array]) -> Array | None:
        """Returns the share of the way to its goal that each episode leaves, or None if the state holds no goal.

        A goal's dimensions never move, come in the same order as the thing's, and are approached by one of the groups.
        If groups arrive at several, each episode goes by its nearest.
        """
        found = []
        for shift in self.static - self.moving[self.usual.argmax()]:
            has_goal = np.isin(self.moving + shift, self.static) & ~self._is_angle
            if np.linalg.norm(self.usual[has_goal]) < 0.9 * np.linalg.norm(self.usual[~self._is_angle]):
                continue
            goals, starts = self.anchors[:, self.moving[has_goal] + shift], self.anchors[:, self.moving[has_goal]]
            before, after = (np.linalg.norm(each - goals, axis=1) for each in (starts, self.ends[:, has_goal]))
            shares = after / max(float(np.median(before)), LEAST_TOLERANCE)
            nearest = min(float(np.median(shares[members])) for members in groups)
            if nearest < GOAL_APPROACHED and np.median(before) > SHORTEST_WAY:
                found.append((nearest, shares))
        bar = max(min((nearest for nearest, _ in found), default=0), AT_GOAL)
        return np.min([shares for nearest, shares in found if nearest <= bar], axis=0) if found else None


def judge(scene: Scene, things: int, outcomes: Array) -> Judgement | None:
    """Returns None if the endings show no task. `outcomes` are 1 for a known success, 0 for a failure, or else -1.

    The columns after the first `things` are the hand's, which is judged if it is all that goes to a goal.
    """
    if len(scene) < FEWEST_EPISODES:
        return None
    is_thing, (rotations, is_rotation) = np.arange(scene.starts.shape[1]) < things, _rotations(scene, things)
    usual = np.quantile(scene.spans, USUAL_QUANTILE, axis=0) * ~is_rotation
    is_reaching = usual[is_thing].max() <= STATIC * usual.max()
    judgement = _judged(_Task(scene, (is_thing != is_reaching) & ~is_rotation), outcomes)
    if judgement is None or (is_reaching and not judgement.has_goal):
        return None
    successes = np.setdiff1d(np.arange(len(scene)), list(judgement.failures))
    for columns in () if is_reaching else rotations:
        tipped = successes[_is_tipped(scene.rows(successes).columns(columns))]
        judgement.failures.update(dict.fromkeys(tipped.tolist(), Failure("tipped", columns.start)))
    return judgement


def _judged(task: _Task, outcomes: Array) -> Judgement | None:
    rows, is_touched = np.arange(len(outcomes)), task.travels > UNTOUCHED
    if not len(task.moving):
        return None
    groups, members = _large_groups(task, rows[is_touched])
    if not groups:
        return None
    way_left, moved = task.way_left(members), (task.displacements + task.travels) / 2
    chosen = _most_successful(members, way_left, moved, outcomes)
    group, successes = groups[chosen], members[chosen]
    is_sound = task.holds(group, rows)
    if np.median(task.displacements[successes]) <= 2 * LEAST_TOLERANCE:
        is_sound &= is_touched  # The things come back, as a button does, so the ending alone does not tell.
    if way_left is not None:
        is_as_good = way_left <= min(np.quantile(way_left[successes], 0.9), AT_GOAL)
        is_sound |= is_as_good
    else:
        is_as_good = moved >= FAR_ENOUGH * np.median(moved[successes])
        if len(successes) < CLEAR_MAJORITY * is_as_good.sum():
            is_sound |= is_as_good
    # Another large group that achieves as much is another way to do the task, unless known outcomes say otherwise.
    for others in (each for each in members if each is not successes):
        if votes := _votes(outcomes[others]):
            is_sound[others] = votes > 0
        elif is_as_good[others].mean() >= 0.5:
            is_sound[others] = True
    misses, failures = task.misses(group, rows), {}
    for row in np.flatnonzero(~is_sound).tolist():
        worst = int((misses[row] / group.tolerances).argmax() if is_touched[row] else task.usual.argmax())
        column, unit = int(task.moving[worst]), task.units[task.moving[worst]]
        fault: Fault = "untouched" if not is_touched[row] else "elsewhere" if way_left is None else "off goal"
        failures[row] = Failure(fault, column, misses[row, worst] * unit, group.tolerances[worst] * unit)
    typical = int(successes[misses[successes].sum(axis=1).argmin()])
    return Judgement(failures, typical, len(successes), way_left is not None)


def _large_groups(task: _Task, rows: Array) -> tuple[list[_Group], list[Array]]:
    """Returns the groups that could be the task's successes, and the members of each."""
    groups, members = [], []
    for group in task.groups(subsample(rows, MOST_FITTED)):
        is_held = task.holds(group, rows)
        if is_held.sum() >= max(FEWEST_SUCCESSES, LEAST_SUCCESSES * len(task.ends)) and task.is_tight(group):
            groups.append(group)
            members.append(rows[is_held])
        rows = rows[~is_held]
    return groups, members


def _votes(outcomes: Array) -> int:
    return int((outcomes == 1).sum() - (outcomes == 0).sum())


def _most_successful(groups: list[Array], way_left: Array | None, moved: Array, outcomes: Array) -> int:
    """Known outcomes decide. Otherwise a group's size counts, and far more how much it achieves."""
    if way_left is None:
        distances = np.array([np.median(moved[members]) for members in groups])
        achieved = np.minimum(distances / (FAR_ENOUGH * distances.max()), 1)
    else:
        achieved = np.array([max(1 - np.median(way_left[members]), 0) for members in groups])
    claims = [(np.sign(_votes(outcomes[each])), len(each) * achieved[at] ** 4) for at, each in enumerate(groups)]
    return claims.index(max(claims))


def _is_angle(scene: Scene) -> Array:
    """Its values fill one turn, and so its two ends are the same."""
    extent = np.ptp(np.vstack([scene.starts, scene.ends]), axis=0)
    return np.asarray((extent > 1.75 * np.pi) & (extent < 2.001 * np.pi))


def _rotations(scene: Scene, things: int) -> tuple[list[slice], Array]:
    """Returns the columns of each quaternion, and marks those of rotation matrices too. All have a length of one."""
    squares, quaternions = np.vstack([scene.starts, scene.ends]) ** 2, []
    is_rotation = np.zeros(squares.shape[1], bool)
    for width in 4, 3:
        for first in range(things - width + 1):
            columns = slice(first, first + width)
            if not is_rotation[columns].any() and np.abs(squares[:, columns].sum(axis=1) - 1).max() < 1e-4:
                is_rotation[columns] = True
                quaternions += [columns] if width == 4 else []
    return quaternions, is_rotation


def _is_tipped(quaternions: Scene) -> Array:
    """A thing is tipped over only if most episodes turn it by the same angle, and hardly any by a little more."""
    turns = 2 * np.arccos(np.abs((quaternions.starts * quaternions.ends).sum(axis=1)).clip(max=1))
    beyond = np.abs(turns - np.median(turns))
    is_upright, is_tipped = beyond < UPRIGHT, beyond > TIPPED
    return np.asarray(is_tipped & (is_upright.mean() >= CLEAR_MAJORITY) & ((is_upright | is_tipped).mean() >= 0.95))
