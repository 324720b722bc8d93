from rerun.experimental import LeRobotReader

from .trial import run


def lerobot_signals(folder: str, episode: int) -> list[float]:
    chunks = LeRobotReader(folder).stream(episode, video_mode="skip").to_chunks()
    by_name = {str(chunk.entity_path): chunk for chunk in chunks if not chunk.is_static}
    last = (by_name[name].to_record_batch()["Scalars:scalars"][-1] for name in ("/action", "/observation.state"))
    return [value for row in last for value in row.as_py()]


if __name__ == "__main__":
    run(lerobot_signals)
