"""What a notebook gets besides the player."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from episode_browser import DatasetError, check_dataset, measure_dataset, open_dataset, read_reviews, show
from episode_browser.cli.main import commands

from ...support import lerobot as make
from ...support.exports import reviews_file
from ...support.lerobot import LENGTHS


def test_findings_reviews_and_insights_are_tables_with_links(v2, tmp_path):
    action = make.action_of(2, 31)
    action[7, 0] = np.nan
    make.put_column(make.v2_rows(v2, 2), "action", action.tolist())
    file = reviews_file(tmp_path, {"episode": 1, "verdict": "drop", "notes": [{"step": 3, "text": "<b>"}]})
    CliRunner().invoke(commands, ["reviews", str(v2), "--import", str(file)])
    dataset = open_dataset(v2)
    findings, reviews = check_dataset(dataset), read_reviews(dataset, app="https://lab.example/robots/")
    for table in pd.DataFrame(findings), findings.to_pandas():
        assert table.link[0] == f"http://127.0.0.1:8501/episode?source={v2}&episode=2&step=7"
    for table in pd.DataFrame(reviews.values()), reviews.to_pandas():
        assert (table.verdict[0], table.link[0]) == (
            "drop",
            f"https://lab.example/robots/episode?source={v2}&episode=1",
        )
    assert "&lt;b&gt;" in reviews._repr_html_()
    assert pd.DataFrame(insights := measure_dataset(dataset)).steps.tolist() == list(LENGTHS)
    assert insights[3]["link"].endswith("&episode=3")
    assert insights.overall["scanned"] == len(LENGTHS)


def test_reprs_keep_text_as_text_and_data_in_memory_has_no_links():
    dataset = open_dataset({"<i>action": np.arange(9.0), "task": ["<script>"] * 9})
    assert "&lt;i&gt;action" in dataset._repr_html_()
    assert "9 steps · &lt;script&gt;" in dataset[0]._repr_html_()
    assert measure_dataset(dataset)[0]["link"] is None


def test_the_widget_refuses_what_is_not_there(originals):
    player = show(open_dataset(originals / "v2"), step=3)
    player.episode = 1
    assert player.step == 0
    with pytest.raises(IndexError, match="outside an episode of 14 steps"):
        player.step = 14
    with pytest.raises(DatasetError, match="99"):
        player.episode = 99
    with pytest.raises(TypeError, match="open_dataset"):
        show("lerobot/pusht")
