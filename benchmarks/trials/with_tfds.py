import tensorflow as tf
import tensorflow_datasets as tfds

from .trial import run

tfds.core.utils.gcs_utils._is_gcs_disabled = True  # else it asks Google's bucket about the dataset
tf.constant(0)  # starts the runtime, which belongs to the imports


def rlds_episode(folder: str, position: int) -> list[float]:
    builder = tfds.builder_from_directory(folder)
    observed = builder.info.features["steps"]["observation"]
    cameras = [name for name, feature in observed.items() if isinstance(feature, tfds.features.Image)]
    skipped = {"steps": {"observation": {name: tfds.decode.SkipDecoding() for name in cameras}}}
    (episode,) = builder.as_dataset(split=f"train[{position}:{position + 1}]", decoders=skipped)
    (steps,) = episode["steps"].batch(10**6).as_numpy_iterator()
    return [*steps["action"][-1], sum(len(image) for name in cameras for image in steps["observation"][name])]


if __name__ == "__main__":
    run(rlds_episode)
