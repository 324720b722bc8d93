from lerobot.datasets.lerobot_dataset import LeRobotDataset

from .trial import run


def lerobot_frame(folder: str, episode: int) -> list[float]:
    # The default decoder, torchcodec, needs FFmpeg on the system.
    dataset = LeRobotDataset("local/benchmark", folder, episodes=[episode], video_backend="pyav")
    step = dataset[0]
    return [*step["action"], *(step[camera].mean() for camera in dataset.meta.video_keys)]


if __name__ == "__main__":
    run(lerobot_frame)
