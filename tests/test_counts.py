"""One of a thing is never in the plural."""

import re

import pytest

from episode_browser import open_dataset
from loaders.errors import counted

from .support import lerobot as make
from .support import rlds
from .support.clips import link_to, run_clip
from .support.stamps import stamp, write_video

ONE_IN_THE_PLURAL = re.compile(r"(?<![\d.,])1 (more )?(?!is\b|fps\b|was\b|has\b)([a-z]+s|are)\b")


@pytest.mark.parametrize(
    ("count", "text"),
    [(0, "0 frames"), (1, "1 frame"), (1.00001, "1 frame"), (29.97003, "29.97 frames"), (1234567, "1,234,567 frames")],
)
def test_the_noun_agrees_with_the_number_as_it_is_written(count, text):
    assert counted(count, "frame") == text


def test_a_clip_at_one_frame_a_second(tmp_path):
    link = link_to(rlds.write_vima(tmp_path / "vima"), rate=1)
    said = run_clip(link, tmp_path / "slow.mp4", "--dry-run").output
    assert "2.0 s at 1 fps" in said
    assert not ONE_IN_THE_PLURAL.search(said)


def test_warnings_about_an_episode_of_one_step(tmp_path):
    root = make.write_v2(tmp_path / "one", [2], (make.FRONT,))
    write_video(make.v2_video(root, 0), [stamp(0, 0)])
    make.write_lines(root / "meta/episodes.jsonl", [{"episode_index": 0, "tasks": [make.TASKS[0]], "length": 1}])
    said = " ".join(open_dataset(root)[0].warnings)
    for words in ("1 is listed", "1 frame for"):
        assert words in said
    assert not ONE_IN_THE_PLURAL.search(said)
