"""`python -m tests.support.capped SOURCE BYTES` reads a first episode under caps, and prints what went wrong."""

import resource
import sys

from episode_browser import DatasetError, open_dataset
from episode_browser.player.pictures import frame_file

PROCESSOR_SECONDS = 20


def complaints(source):
    try:
        dataset = open_dataset(source)
        yield from dataset.warnings
        episode = dataset[0]
        yield from episode.warnings
        for step in 0, len(episode) - 1:
            for camera in episode.cameras.values():
                frame_file(camera, step)
            for extra in episode.extras.values():
                extra[step]
    except DatasetError as error:
        yield str(error)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[2]),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)
    print(*complaints(sys.argv[1]), sep="\n")
