from http.client import HTTPConnection

import pytest

from episode_browser import DatasetError, access, library
from episode_browser.links import Address
from episode_browser.settings import LAUNCH

from ..support import atari
from ..support.server import running


def test_every_route_checks_the_host_and_the_root_leads_to_the_source(originals):
    with running(originals / "v2") as url:

        def get(path, host):
            connection = HTTPConnection(url.removeprefix("http://"))
            connection.request("GET", path, headers={"Host": host})
            return connection.getresponse()

        for path in "/", "/_stcore/health", "/api/web-0/main.js":
            assert get(path, "rebound.example").status == 403
            assert get(path, "localhost:1").status in (200, 307)
        assert get("/", "[::1]").getheader("location") == f"/episode?source={originals / 'v2'}"


def test_a_source_inside_a_dataset_starts_on_its_own_subset(tmp_path):
    for name in "atari-pong", "atari-qbert":
        atari.write_shards(tmp_path / name, atari.jat_table([2, 2]))
    (tmp_path / "dataset_infos.json").write_text('{"atari-pong": {}, "atari-qbert": {}}')
    with running(tmp_path / "atari-qbert") as url:
        connection = HTTPConnection(url.removeprefix("http://"))
        connection.request("GET", "/")
        assert connection.getresponse().getheader("location") == f"/episode?source={tmp_path}&subset=atari-qbert"


def test_a_shared_server_opens_only_its_source(originals, v2, tmp_path, monkeypatch):
    monkeypatch.setattr(access, "is_shared", lambda: True)
    monkeypatch.setattr(LAUNCH, "source", str(tmp_path))
    monkeypatch.setattr(LAUNCH, "holds_several", True)
    (tmp_path / "link").symlink_to(originals / "v3")
    assert len(library.dataset_at(Address(str(v2)))) == 5
    for outside in originals / "v3", tmp_path / "link", tmp_path / ".." / originals.name / "v3":
        with pytest.raises(DatasetError, match="only the source it was started with"):
            library.dataset_at(Address(str(outside)))
