"""Well-known public datasets, for the Open page."""

EXAMPLES = {
    "LeRobot": {
        "SO-101": "lerobot/svla_so101_pickplace",
        "ALOHA": "lerobot/aloha_static_coffee",
        "PushT": "lerobot/pusht",
    },
    "RLDS": {
        "io_ai_tech": "gs://gresearch/robotics/io_ai_tech/0.0.1",
        "VIMA": "gs://gresearch/robotics/vima_converted_externally_to_rlds/0.0.1",
        "DROID": "gs://gresearch/robotics/droid/1.0.1",
    },
    "HDF5 and Minari": {
        "LIBERO": "yifengzhu-hf/LIBERO-datasets",
        "HalfCheetah": "hf://datasets/farama-minari/mujoco/halfcheetah/medium-v0",
    },
    "Games": {
        "JAT": "jat-project/jat-dataset",
        "GIA Atari": "gia-project/gia-dataset-tokenized-1024",
    },
}
