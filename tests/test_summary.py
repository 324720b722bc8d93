from types import SimpleNamespace

import pytest

from episode_browser.summary import dataset_name


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ("/home/ada/cubes/data/", "cubes"),
        ("gs://robots/bridge/0.1.0", "bridge"),
        ("root://lab/dataset", "lab"),
        ("root://dataset", "dataset"),
        ("root://dataset/1.0.0", "dataset"),
        ("/data", "data"),
    ],
)
def test_a_dataset_is_named_by_the_last_part_that_says_something(location, name):
    assert dataset_name(SimpleNamespace(location=location, name=None)) == name
