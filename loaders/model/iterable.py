"""Hands a dataset's steps to the `datasets` library."""

from collections.abc import Callable, Iterator
from typing import Any

from .episode import Episode


def iterable_steps(episode_at: Callable[[int], Episode], count: int) -> Any:
    from datasets.iterable_dataset import ExamplesIterable, IterableDataset  # slow to import

    def examples(positions: list[int]) -> Iterator[tuple[str, dict[str, Any]]]:
        for episode in map(episode_at, positions):
            yield from ((f"{episode.id}_{step}", _step_of(episode, step)) for step in range(len(episode)))

    # `from_generator` would pickle the dataset to name it. A list of positions lets loaders share the episodes out.
    return IterableDataset(ExamplesIterable(examples, {"positions": list(range(count))}))


def _step_of(episode: Episode, step: int) -> dict[str, Any]:
    task = episode.texts[episode.task_text][step] if episode.task_text else episode.task
    return {
        "episode_index": episode.id,
        "frame_index": step,
        "task": task,
        **{name: signal.values[step].tolist() for name, signal in episode.signals.items()},
        **{name: texts[step] for name, texts in episode.texts.items()},
        **{name: camera[step] if step >= camera.first_step else None for name, camera in episode.cameras.items()},
    }
