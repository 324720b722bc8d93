"""Scripted operators for Meta-World, each with one fault. They run in the simulator's environment."""

from collections.abc import Callable

import numpy as np

Array = np.ndarray
Control = Callable[[Array], Array]
HAND, OBJECT, GOAL = slice(0, 3), slice(4, 7), slice(36, 39)
UNSTEADINESS = 0.08


class Careful:
    """It follows Meta-World's own expert, with a slightly unsteady hand. The others depart from that."""

    gives_up = False
    """Its attempts are not expected to succeed, so they end after about as many steps as a sound one takes."""

    def __init__(self, expert: Control, start: Array, usual_steps: int, random: np.random.Generator) -> None:
        self.expert, self.start, self.usual_steps, self.random = expert, start, usual_steps, random
        self.step, self.previous = 0, np.zeros(4)
        self.chance = random.random(4)
        """These numbers make each attempt's fault a little different."""

    def __call__(self, state: Array) -> Array:
        self.previous = np.clip(self.command(state.copy()), -1, 1)
        self.step += 1
        return self.previous

    def command(self, state: Array) -> Array:
        return self.expert(state) + np.append(self.random.normal(0, UNSTEADINESS, 3), 0)

    def holding_still(self) -> Array:
        return np.append(np.zeros(3), self.previous[3])

    def share_done(self, state: Array) -> float:
        before, now = (np.linalg.norm(each[OBJECT] - self.start[GOAL]) for each in (self.start, state))
        return float(1 - now / before)


class Dawdles(Careful):
    """It starts late, and stops on the way for two seconds or so."""

    def command(self, state: Array) -> Array:
        late, halt = 20 + 20 * self.chance[0], (0.1 + 0.7 * self.chance[1]) * self.usual_steps
        is_waiting = self.step < late or 0 <= self.step - late - halt < 30 + 30 * self.chance[2]
        return self.holding_still() if is_waiting else super().command(state)


class Wobbles(Careful):
    """Its hand swings about the right path."""

    def command(self, state: Array) -> Array:
        swing = np.sin(self.step * (0.2 + 0.3 * self.chance[:3]) + 20 * self.chance[1:])
        return np.clip(super().command(state), -1, 1) + np.append(swing, 0)


class Retries(Careful):
    """It first works beside the object, then backs off and does the task."""

    def command(self, state: Array) -> Array:
        notices = (0.6 + 0.2 * self.chance[0]) * self.usual_steps
        if self.step < notices:
            state[OBJECT] += 0.07 + 0.03 * self.chance[1], 0, 0
        elif self.step < notices + 15:
            return np.append(10 * (self.start[HAND] - state[HAND]), -1)
        return super().command(state)


class Misses(Careful):
    gives_up = True

    def command(self, state: Array) -> Array:
        state[OBJECT] -= 0.07 + 0.04 * self.chance[0], 0, 0
        return super().command(state)


class WrongGoal(Careful):
    """It always errs to the same side, so its failures resemble each other."""

    gives_up = True

    def command(self, state: Array) -> Array:
        state[GOAL] += 0.12 + 0.03 * self.chance[0], 0, 0
        return super().command(state)


class StopsEarly(Careful):
    """Part of the way there it lets go and withdraws."""

    gives_up = True
    has_stopped = False

    def command(self, state: Array) -> Array:
        self.has_stopped |= self.share_done(state) > 0.15 + 0.3 * self.chance[0]
        return np.append(5 * (self.start[HAND] - state[HAND]), -1) if self.has_stopped else super().command(state)


class Overshoots(Careful):
    """It aims well beyond the goal, and a little past its side."""

    gives_up = True

    def command(self, state: Array) -> Array:
        forward = (self.start[GOAL] - self.start[OBJECT]) * (1, 1, 0)
        state[GOAL] += (0.5 + 0.3 * self.chance[0]) * forward + 0.5 * np.cross(forward, (0, 0, 1))
        return super().command(state)


class Knocks(Careful):
    """Once it is near the object, it swipes at it."""

    gives_up = True
    swipes_from = None

    def command(self, state: Array) -> Array:
        if self.swipes_from is None and np.linalg.norm(state[HAND] - state[OBJECT]) < 0.07:
            self.swipes_from = self.step
        if self.swipes_from is None:
            return super().command(state)
        return np.array([1, self.chance[0] - 0.5, -0.5, -1]) * (1 if self.step < self.swipes_from + 15 else -0.3)


CREWS = {
    "sound": {Careful: 60},
    "mixed": {Careful: 24, Dawdles: 8, Wobbles: 4, Misses: 8, WrongGoal: 8, StopsEarly: 8},
    "clumsy": {Careful: 24, Retries: 12, Knocks: 12, Overshoots: 12},
    "mostly failing": {Careful: 18, StopsEarly: 22, WrongGoal: 20},
}
"""Each has the number of episodes that each operator records."""
