"""Addresses as people paste them. No server is asked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from episode_browser import DatasetError
from episode_browser.links import Address, PastedLink
from loaders.sources import linked_moment
from loaders.sources.addresses import RemoteAddress, parse_remote

HUB = "https://huggingface.co/datasets/org/name"
SPACE = "https://huggingface.co/spaces/lerobot/visualize_dataset"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hf://datasets/org/name", {}),
        ("hf://datasets/org/name@v2.1/a/b/", {"revision": "v2.1", "path": "a/b"}),
        ("hf://datasets/org/name@refs/convert/parquet/pong", {"revision": "refs/convert/parquet", "path": "pong"}),
        ("hf://datasets/org/name@fix%2Fone", {"revision": "fix/one"}),
        ("hf.co/datasets/org/name", {}),
        (f"{HUB}.git", {}),
        (f"{HUB}/discussions/3", {}),
        (f"{HUB}/tree/refs%2Fpr%2F3/my%20data", {"revision": "refs/pr/3", "path": "my data"}),
        (f"{HUB}/resolve/main/meta/info.json?download=true", {"revision": "main", "path": "meta/info.json"}),
        (f"{HUB}/viewer/atari-pong/test?row=3", {"subset": "atari-pong", "split": "test"}),
        (f"{HUB}/viewer/default/train", {}),
        (f"{SPACE}?path=org/name", {}),
        (f"{SPACE}?path=%2Forg%2Fname%2Fepisode_12%3Ft%3D3", {"episode": 12, "seconds": 3}),
        (f"{SPACE}?dataset=org%2Fname&episode=7", {"episode": 7}),
        ("https://lerobot-visualize-dataset.hf.space/org/name/episode_5?t=1.5", {"episode": 5, "seconds": 1.5}),
    ],
)
def test_hub_addresses(text, expected):
    assert parse_remote(text) == RemoteAddress("hf", "org/name", **expected)


@pytest.mark.parametrize(
    "text",
    [
        "gs://gresearch/robotics/io_ai_tech/0.0.1/",
        "https://storage.googleapis.com/gresearch/robotics/io_ai_tech/0.0.1",
        "https://console.cloud.google.com/storage/browser/gresearch/robotics/io_ai_tech/0.0.1;tab=objects?project=x",
    ],
)
def test_google_addresses(text):
    assert parse_remote(text) == RemoteAddress("gs", "gresearch", "robotics/io_ai_tech/0.0.1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("https://me:SECRET@data.test/x", "would end up in links"),
        ("https://data.test/x?signature=SECRET", "would end up in links"),
        ("s3://key:SECRET@bucket/x", "does not name a bucket"),
        ("hf://me:SECRET@datasets/org/name", "does not name a dataset"),
        ("https://data.test/a/%2e%2e/b", r"holds `\.\.`"),
        ("https://data.test:port/", "malformed"),
        ("https://huggingface.co/org/a-model", "not a dataset's"),
        ("hf://datasets/org", "does not name a dataset"),
        (SPACE, "names no dataset"),
    ],
)
def test_refusals_name_the_cause_and_no_secret(text, message):
    with pytest.raises(DatasetError, match=message) as raised:
        parse_remote(text)
    assert "SECRET" not in str(raised.value)


def test_the_episode_that_a_link_points_to():
    assert linked_moment(f"{SPACE}?path=/org/name/episode_4?t=2") == (4, 2)
    assert linked_moment(f"{HUB}/blob/main/data/chunk-000/episode_000017.parquet") == (17, None)
    assert linked_moment("org/name") == (None, None)
    link = PastedLink.parse("http://localhost:8501/episode?source=org/name&step=3")
    assert (link.address, dict(link.view)) == (Address("org/name"), {"step": "3"})
    assert PastedLink.parse("https://data.test/episode") is None


PIECES = ["/", "..", "%2e", "%2f", "@", ":", "?", "#", "[", "\\", "a", "datasets/", "tree/", "\0", " ", "é"]


@given(st.sampled_from(["hf://", "gs://", "https://", f"{HUB}/", f"{SPACE}?path="]), st.lists(st.sampled_from(PIECES)))
def test_any_address_is_refused_or_stays_in_its_place(start, pieces):
    try:
        address = parse_remote(start + "".join(pieces))
    except DatasetError:
        return
    assert ".." not in f"{address.place}/{address.path}".split("/")
