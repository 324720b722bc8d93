"""A small network that predicts chunks of actions, and its training on the demonstrations.

In place of pictures it is given the simulator's true places of the tray and of the cube that is asked for.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..loaders.readers import Array
from .arm import JOINTS
from .simulation import Recording, demonstrate

HORIZON = 16
FITTED_EPISODES = range(9)  # The last three are held out.
WIDTH, BATCH, UPDATES, LEARNING_RATE = 64, 32, 4000, 0.005
MEAN_RATE, SQUARE_RATE = 0.1, 0.01  # how fast Adam's two running averages follow the gradient
INPUT_NOISE = 0.05  # It teaches the way back to the demonstrations from just beside them.
PLACE_SCALE = 0.1  # metres; the tray's own spread is so small that dividing by it would magnify chance


@dataclass(frozen=True, eq=False)
class Checkpoint:
    layers: list[Array]
    """The last row of each matrix is the bias."""
    input_mean: Array
    input_scale: Array
    output_mean: Array
    output_scale: Array

    def predict(self, observations: Array) -> Array:
        """Returns the shape (T, horizon, 6), rounded so that machines whose last digits differ still agree."""
        _, output = _forward(self.layers, (observations - self.input_mean) / self.input_scale)
        chunks = output * self.output_scale + self.output_mean
        return np.asarray(chunks.round(2), np.float32).reshape(-1, HORIZON, len(JOINTS))


def observe(state: Array, cube: Array, tray: Array) -> Array:
    """Joins the joints' readings, shape (T, 6), the cube's centre, shape (T, 3), and the tray's place."""
    return np.hstack([state.astype(np.float32), cube, np.tile(tray[:2], (len(state), 1))])


def observations_of(recording: Recording) -> Array:
    return observe(recording.state, recording.cubes[recording.colour][0], recording.tray)


def train() -> Iterator[Checkpoint]:
    """Yields the network before any update, and then after each. It lowers the squared error with Adam."""
    recordings = [demonstrate(episode) for episode in FITTED_EPISODES]
    inputs = np.vstack([observations_of(recording) for recording in recordings])
    targets = np.vstack([_chunks(recording.action.astype(np.float32)) for recording in recordings]).astype(np.float64)
    input_scale = inputs.std(axis=0)
    input_scale[len(JOINTS) :] = PLACE_SCALE

    random, sizes = np.random.default_rng(0), [inputs.shape[1], WIDTH, WIDTH, targets.shape[1]]
    layers = [
        np.vstack([random.normal(0, rows**-0.5, (rows, width)), np.zeros(width)]) for rows, width in pairwise(sizes)
    ]
    layers[-1][:] = 0  # It begins by predicting the mean action.
    untrained = Checkpoint(layers, inputs.mean(axis=0), input_scale, targets.mean(axis=0), targets.std(axis=0))
    yield untrained

    inputs = (inputs - untrained.input_mean) / untrained.input_scale
    targets = (targets - untrained.output_mean) / untrained.output_scale
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for update in range(UPDATES):
        rows = random.integers(len(inputs), size=BATCH)
        noisy = inputs[rows] + random.normal(0, INPUT_NOISE, (BATCH, inputs.shape[1]))
        rate, layers = LEARNING_RATE * (1 - update / UPDATES), list(layers)
        for index, gradient in enumerate(_gradients(layers, noisy, targets[rows])):
            means[index] += MEAN_RATE * (gradient - means[index])
            squares[index] += SQUARE_RATE * (gradient**2 - squares[index])
            layers[index] = layers[index] - rate * means[index] / (np.sqrt(squares[index]) + 1e-8)
        yield replace(untrained, layers=layers)


def _chunks(actions: Array) -> Array:
    """Returns a row of the next actions for each step. The last action is held after the end."""
    ahead = np.minimum(np.arange(len(actions))[:, None] + np.arange(HORIZON), len(actions) - 1)
    return np.reshape(actions[ahead], (len(actions), -1))


def _forward(layers: list[Array], inputs: Array) -> tuple[list[Array], Array]:
    """Returns what goes into each layer, and what comes out of the last."""
    entering = [inputs]
    for layer in layers[:-1]:
        entering.append(np.tanh(entering[-1] @ layer[:-1] + layer[-1]))
    return entering, entering[-1] @ layers[-1][:-1] + layers[-1][-1]


def _gradients(layers: list[Array], inputs: Array, targets: Array) -> list[Array]:
    entering, output = _forward(layers, inputs)
    error = (output - targets) / len(inputs)
    gradients: list[Array] = []
    for layer, values in zip(reversed(layers), reversed(entering), strict=True):
        gradients.insert(0, np.vstack([values.T @ error, error.sum(axis=0)]))
        error = error @ layer[:-1].T * (1 - values**2)
    return gradients
