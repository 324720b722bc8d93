"""Run by the simulator's own interpreter: records demonstrations, or clones them and counts the clone's successes."""

import sys
import warnings
from collections.abc import Callable

import numpy as np
from metaworld.env_dict import ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE
from metaworld.policies import ENV_POLICY_MAP
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from .operators import CREWS, GOAL, OBJECT, Array, Careful, Control

SEEN = np.r_[0:4, OBJECT, GOAL]
"""The hand, its opening, the object and the goal are recorded, and are all that a policy sees."""
LONGEST_ATTEMPT, LONGEST_ROLLOUT, STEPS_AFTER_SUCCESS = 280, 180, 4
UPDATES, BATCH, ROLLOUTS, UNSEEN_SEEDS = 4000, 128, 30, 10_000


class World:
    def __init__(self, task: str, seed: int) -> None:
        self._simulation = ALL_V3_ENVIRONMENTS_GOAL_OBSERVABLE[f"{task}-v3-goal-observable"](seed=seed)
        # Otherwise every attempt would have the same start and goal.
        self._simulation._freeze_rand_vec = False
        self._simulation.seeded_rand_vec = True
        self._simulation.seed(seed)

    def attempt(self, control_from: Callable[[Array], Control], most_steps: int) -> tuple[Array, bool]:
        """Returns a row of what is seen and done in each step, and whether the simulator reported success."""
        state, _ = self._simulation.reset()
        control, rows, success_at = control_from(state.copy()), [], None
        while len(rows) < (most_steps if success_at is None else success_at + STEPS_AFTER_SUCCESS):
            action = control(state)
            rows.append([*state[SEEN], *action])
            state, _, _, _, report = self._simulation.step(action)
            if success_at is None and report["success"]:
                success_at = len(rows)
        return np.array(rows, np.float32), success_at is not None


def record(task: str, seed: int, crew: str, file: str) -> None:
    """A failure lasts as long as one of the careful attempts, or a little longer, so that length does not betray it."""
    world, expert = World(task, seed), ENV_POLICY_MAP[f"{task}-v3"]().get_action
    random, careful_steps, attempts = np.random.default_rng(seed), [], []
    for operator in (each for each, count in CREWS[crew].items() for _ in range(count)):
        usual = int(np.median(careful_steps or [0]))
        most = round(random.choice(careful_steps) * random.uniform(1, 1.2)) if operator.gives_up else LONGEST_ATTEMPT
        rows, has_succeeded = world.attempt(lambda start: operator(expert, start, usual, random), most)  # noqa: B023
        attempts.append((rows, has_succeeded, operator is Careful))
        if operator is Careful:
            careful_steps.append(len(rows))
    rows, successes, is_careful = zip(*(attempts[at] for at in random.permutation(len(attempts))), strict=True)
    np.savez(file, rows=np.vstack(rows), lengths=list(map(len, rows)), successes=successes, is_careful=is_careful)


def _features(seen: Array) -> Array:
    hand, thing, goal = seen[:, :3], seen[:, 4:7], seen[:, 7:10]
    return np.column_stack([seen[:, :7], thing - hand, goal - thing]).astype(np.float32)


def _cloned(rows: Array, seed: int) -> Control:
    """Every selection gets the same number of updates, however many rows it has."""
    drawn = rows[np.random.default_rng(seed).integers(len(rows), size=UPDATES * BATCH)]
    scaler = StandardScaler().fit(_features(rows))
    network = MLPRegressor(hidden_layer_sizes=(128, 128), batch_size=BATCH, shuffle=False, random_state=seed)
    network.partial_fit(scaler.transform(_features(drawn)), drawn[:, len(SEEN) :])

    def control(state: Array) -> Array:
        scaled = (_features(state[None, SEEN]) - scaler.mean_) / scaler.scale_
        return network.predict(scaled)[0].clip(-1, 1)

    return control


def success_rate(task: str, seed: int, file: str) -> float:
    """The policy is run from starts that no demonstration had."""
    world, policy = World(task, UNSEEN_SEEDS + seed), _cloned(np.load(file), seed)
    return float(np.mean([world.attempt(lambda _: policy, LONGEST_ROLLOUT)[1] for _ in range(ROLLOUTS)]))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    work, task, seed, *arguments = sys.argv[1:]
    with threadpool_limits(1):
        if work == "record":
            record(task, int(seed), *arguments)
        else:
            print(*(success_rate(task, int(seed), file) for file in arguments))
