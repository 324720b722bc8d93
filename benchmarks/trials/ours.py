from episode_browser import open_dataset

from .trial import run


def lerobot_signals(folder: str, episode: int) -> list[float]:
    signals = open_dataset(folder).episode(episode).signals
    return [*signals["action"].values[-1], *signals["observation.state"].values[-1]]


def lerobot_frame(folder: str, episode: int) -> list[float]:
    read = open_dataset(folder).episode(episode)
    return [*read.signals["action"].values[0], *(camera[0].mean() / 255 for camera in read.cameras.values())]


def rlds_episode(folder: str, position: int) -> list[float]:
    episode = open_dataset(folder)[position]
    images = sum(len(camera.stored(step) or b"") for camera in episode.cameras.values() for step in range(len(camera)))
    return [*episode.signals["action"].values[-1], images]


def gia_actions(folder: str, position: int, *_: int) -> list[float]:
    return list(open_dataset(folder)[position].signals["action"].values)


def gia_frames(folder: str, position: int, *_: int) -> list[float]:
    return [frame.sum() for frame in open_dataset(folder)[position].cameras["observation"]]


if __name__ == "__main__":
    run(lerobot_signals, lerobot_frame, rlds_episode, gia_actions, gia_frames)
