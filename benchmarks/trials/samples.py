"""What the trials of the trainers share. Each runs a printed command, and saves what the trainer's loader gives."""

import runpy
import sys
from collections.abc import Callable, Sequence

import numpy as np

SAMPLES = 12


def spread(count: int) -> list[int]:
    return sorted(set(np.linspace(0, count - 1, SAMPLES).astype(int).tolist()))


def save(file: str, samples: Sequence[dict], episodes: Sequence[int], **more: object) -> None:
    """A sample has its `episode`, `row`, `state`, chunk of `actions`, `task` and each camera's picture."""
    columns = {name: np.array([each[name] for each in samples]) for name in samples[0]}
    np.savez(file, trained_on=sorted(episodes), **columns, **more)


def spy_on(owner: object, name: str, look: Callable[..., object]) -> None:
    """Has `look` called with the result and the arguments of each call."""
    original = getattr(owner, name)

    def spying(*arguments, **keywords):
        result = original(*arguments, **keywords)
        look(result, *arguments, **keywords)
        return result

    setattr(owner, name, spying)


def run_script(words: Sequence[str]) -> None:
    sys.argv = list(words)
    try:
        runpy.run_path(words[0], run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise
