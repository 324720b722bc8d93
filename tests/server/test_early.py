"""The early player is added only to the page that it was written for."""

from importlib.resources import files

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from episode_browser.server.streamlit.early import EarlyPlayer

PAGE = files("streamlit").joinpath("static/index.html").read_bytes()


def through_the_middleware(response):
    return TestClient(EarlyPlayer(response)).get("/episode?source=sample://", follow_redirects=False)


def test_the_installed_streamlits_page_gets_the_player():
    answer = through_the_middleware(Response(PAGE, media_type="text/html"))
    assert '<script type="module">import { load }' in answer.text
    assert "async" not in answer.text.partition("</title>")[2].partition(".start(")[0]
    assert '<script type="module" crossorigin src=' not in answer.text
    assert int(answer.headers["content-length"]) == len(answer.content)
    assert answer.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("body", "status", "kind"),
    [
        pytest.param(PAGE.replace(b"</title>", b""), 200, "text/html", id="no title"),
        pytest.param(PAGE.replace(b" crossorigin src=", b" src="), 200, "text/html", id="another script tag"),
        pytest.param(PAGE, 503, "text/html", id="an error"),
        pytest.param(b"", 307, "text/html", id="a redirect"),
        pytest.param(PAGE, 200, "text/plain", id="not HTML"),
        pytest.param(PAGE, 200, None, id="no type"),
        pytest.param(b"\x1f\x8b\xff\xfe", 200, "text/html", id="not text"),
    ],
)
def test_any_other_answer_passes_untouched(body, status, kind):
    response = Response(body, status, {"cache-control": "no-cache"}, kind)
    headers = dict(response.headers)
    answer = through_the_middleware(response)
    assert (answer.status_code, answer.content, dict(answer.headers)) == (status, body, headers)
