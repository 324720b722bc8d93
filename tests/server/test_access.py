from http.client import HTTPConnection

import anyio
import pytest
from streamlit import net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from episode_browser import DatasetError
from episode_browser.links import Address
from episode_browser.server import launch
from episode_browser.server.access import HostCheck
from episode_browser.settings import Settings
from loaders.sources import Policy

from ..support import atari, rlds
from ..support.remote import restart
from ..support.server import PROJECT, running, streamlit_run

ROUTES = "/", "/_stcore/health", "/api/web-0/app.js", "/api/episodes/0/frames/0?steps=0"


def get(url, path, **headers):
    connection = HTTPConnection(url.removeprefix("http://"))
    connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse()


def test_every_route_checks_the_host_and_the_root_leads_to_the_source(originals):
    with running(originals / "v2") as url:
        for path in ROUTES:
            assert get(url, path, Host="rebound.test").status == 403
            assert get(url, path, Host="localhost:1").status != 403
            assert b"--shared" in get(url, path, X_Forwarded_For="127.0.0.1").read()
        assert get(url, "/", Host="[::1]").getheader("location") == f"/episode?source={originals / 'v2'}"


@pytest.mark.parametrize("way", ["command", "streamlit run"])
def test_a_shared_server_checks_the_host_and_hides_its_folders(originals, way):
    options = [originals / "v2", "--shared", "--server-name", "robots.test"]
    started = running(*options, "--base-path", "/eb")
    if way == "streamlit run":
        started = running("--server.baseUrlPath=eb", "--", *options, command=streamlit_run(PROJECT / "app.py"))
    with started as url:
        for path in ROUTES:
            assert get(url, f"/eb{path}", Host="rebound.test").status == 403
            assert get(url, f"/eb{path}", Host="robots.test", X_Forwarded_For="127.0.0.1").status != 403
        assert get(url, "/eb").getheader("location") == "/eb/episode?source=root://v2"


def test_a_source_inside_a_dataset_starts_on_its_own_subset(tmp_path):
    for name in "atari-pong", "atari-qbert":
        atari.write_shards(tmp_path / name, atari.jat_table([2, 2]))
    (tmp_path / "dataset_infos.json").write_text('{"atari-pong": {}, "atari-qbert": {}}')
    with running(tmp_path / "atari-qbert") as url:
        connection = HTTPConnection(url.removeprefix("http://"))
        connection.request("GET", "/")
        assert (
            connection.getresponse().getheader("location")
            == f"/episode?source={tmp_path}&subset=atari-qbert&split=train"
        )


@pytest.fixture
def share():
    policy = Policy(restricted=True, hub_token=False, cloud_credentials=False)
    restart()
    yield lambda source: launch.prepare(source, Settings(policy=policy))
    restart()


def test_a_shared_server_opens_its_source_and_nothing_beside_it(share, v2, v3):
    server = share(str(v2 / "meta/info.json"))
    assert len(server.datasets.at(server.settings.start)) == 5
    for outside in v3, v2.parent, "root://v2/../v3":
        with pytest.raises(DatasetError, match=r"a --root|leads outside"):
            server.datasets.at(Address(str(outside)))


def test_the_same_for_a_remote_source(share, web, v2, v3):
    server = share(f"{web.url}/v2")
    assert len(server.datasets.at(server.settings.start)) == 5
    with pytest.raises(DatasetError, match="an --allow"):
        server.datasets.at(Address(f"{web.url}/v3"))


def test_a_shared_snapshot_may_use_its_blobs(share, v2, tmp_path):
    repository = tmp_path / "datasets--org--name"
    (repository / "snapshots").mkdir(parents=True)
    (repository / "blobs").mkdir()
    info = v2.rename(repository / "snapshots/abc") / "meta/info.json"
    info.symlink_to(info.rename(repository / "blobs/1"))
    server = share(str(info))
    assert len(server.datasets.at(server.settings.start)) == 5


def test_options_that_cannot_be_meant(originals, v2):
    assert [root.name for root in launch.read_roots([str(v2), f"lab={originals / 'v2'}"])] == ["v2", "lab"]
    with pytest.raises(DatasetError, match="two roots are named v2"):
        launch.read_roots([str(v2), str(originals / "v2")])
    with pytest.raises(DatasetError, match="no such folder"):
        launch.read_roots([str(v2 / "absent")])
    with pytest.raises(DatasetError, match="not a host, an address or a bucket"):
        launch.prepare(None, Settings(policy=Policy(allowed=("*",))))


def test_a_shared_version_folder_is_called_by_its_dataset(share, tmp_path):
    server = share(str(rlds.write_robot(tmp_path / "kitchen/0.0.1")))
    link = server.settings.start
    assert link.source == "root://robot-kitchen-0.0.1"
    with pytest.raises(DatasetError, match=r"no root named '0\.0\.1' here\. Choose from: root://robot-kitchen-0\.0\.1"):
        server.datasets.at(Address("root://0.0.1"))
    server = share(str(rlds.write_robot(tmp_path / "garden/0.0.1")))
    restart()
    with pytest.raises(DatasetError, match="no root named 'robot-kitchen"):
        server.datasets.at(link)


@pytest.mark.parametrize(
    ("origin", "is_let_in"),
    [("http://localhost:8501", True), ("http://127.0.0.1:3000", True), ("https://other.test", False), ("null", False)],
)
def test_a_foreign_page_is_refused_before_streamlit_looks_up_our_address(monkeypatch, origin, is_let_in):
    lookups = []
    for name in "get_external_ip", "get_internal_ip":
        monkeypatch.setattr(net_util, name, lambda: lookups.append(origin))

    async def streamlit(scope, receive, send):
        is_allowed = _is_origin_allowed(origin, "localhost:8501")
        await send({"type": "websocket.accept" if is_allowed else "websocket.close"})

    async def send(message):
        answers.append(message["type"])

    answers, headers = [], [(b"host", b"localhost:8501"), (b"origin", origin.encode())]
    anyio.run(HostCheck(streamlit, Settings()), {"type": "websocket", "headers": headers}, None, send)
    assert (answers, lookups) == (["websocket.accept" if is_let_in else "websocket.close"], [])
