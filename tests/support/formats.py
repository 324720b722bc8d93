"""A small dataset of every format."""

import shutil

import pytest

from . import atari, hdf5, rlds
from . import lerobot as make

# Folder -> the camera, an episode, and the stamp on its second frame.
CASES = {
    "v2": (make.WRIST, 3, (3, 1)),
    "v3": (make.FRONT, 4, (4, 1)),
    "rlds": ("observation/image", 2, (2, 1)),
    "gia": ("observation", 1, (1, 1)),
    "vlm": ("observation", 1, (1, 1)),
    "jat": ("observation", 2, (2, 1)),
    "aloha": ("observations/images/top", 2, (2, 1)),
    "robomimic/lift.hdf5": ("obs/agentview_image", 2, (2, 1)),
    "minari-hdf5": ("observation/pixels", 1, (1, 1)),
    "minari-arrow": ("observation/pixels", 1, (1, 1)),
}


@pytest.fixture(scope="session")
def formats(originals, tmp_path_factory):
    folder = shutil.copytree(originals, tmp_path_factory.mktemp("formats") / "all")
    rlds.write_robot(folder / "rlds")
    atari.save_to_disk(folder / "vlm", atari.vlm_table([*atari.vlm_rows(0, 5), *atari.vlm_rows(1, 4)]))
    atari.write_shards(folder / "gia", atari.gia_table(atari.game(0, 30), atari.game(1, 40)))
    atari.write_shards(folder / "jat/atari-pong", atari.jat_table([3, 4, 5]))
    hdf5.write_aloha(folder / "aloha", range(3))
    hdf5.write_robomimic(folder / "robomimic/lift.hdf5", range(3))
    for storage in "hdf5", "arrow":
        hdf5.write_minari(folder / f"minari-{storage}", storage)
    for name, pattern in ("gia", "train-*"), ("jat", "atari-pong/train-*"):
        card = f"---\nconfigs:\n- config_name: atari-pong\n  data_files: {pattern}\n---\n"
        (folder / name / "README.md").write_text(card)
    return folder
