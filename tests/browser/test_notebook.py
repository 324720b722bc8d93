"""The example notebook, in a real JupyterLab."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect

from ..support.browser import eventually
from ..support.server import PROJECT, running
from ..support.stamps import READ_CANVAS

LAB = [
    sys.executable,
    "-m",
    "jupyterlab",
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--IdentityProvider.token=test",
]
OFFLINE = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"]
OFFLINE += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
STAMPED = """from tests.support.stamps import stamp
takes = [{"cam": np.stack([stamp(at, step) for step in range(40)]), "action": np.arange(40.0)} for at in range(3)]
stamped = show(open_dataset(takes), step=7, height=500, predictions=dict.fromkeys([0, 1], np.zeros((40, 5, 1))))
stamped"""


@pytest.fixture
def lab(tmp_path):
    notebook = json.loads((PROJECT / "docs/example.ipynb").read_text())
    notebook["cells"] += [notebook["cells"][-1] | {"id": "stamped", "source": STAMPED}]
    (tmp_path / "example.ipynb").write_text(json.dumps(notebook))
    settings = tmp_path / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')  # so that all cells are drawn
    homes = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
    with running(*OFFLINE, command=[*LAB, "--port"], env=homes | {"PYTHONPATH": str(PROJECT)}, cwd=tmp_path) as url:
        yield url


def in_the_kernel(page, code):
    """What it prints."""
    return page.evaluate(
        """async code => {
          const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
          let text = "";
          future.onIOPub = ({ content }) => (text += content.text ?? content.evalue ?? "");
          await future.done;
          return text.trim();
        }""",
        code,
    )


def test_it_runs_and_python_and_the_player_follow_each_other(browser, lab):
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{lab}/lab/tree/example.ipynb?token=test")
    is_idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
    page.wait_for_function(is_idle, timeout=120_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    sample, rollout, stamped = (page.locator(".eb-notebook").nth(at) for at in range(3))
    expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    expect(sample.get_by_role("heading", level=1)).to_contain_text("Episode 4")
    expect(sample.get_by_label("Current step")).to_contain_text("37 /")

    def expect_stamp(*expected):
        eventually(
            page, lambda: stamped.get_by_role("img", name="cam", exact=True).evaluate(READ_CANVAS), list(expected)
        )

    expect_stamp(0, 7)
    stamped.get_by_role("img", name="cam", exact=True).click()
    for key in "]", "]":
        page.keyboard.press(key)
    expect_stamp(2, 0)
    page.keyboard.press("Shift+ArrowRight")
    expect_stamp(2, 10)
    stamped.locator(".eb-plot").scroll_into_view_if_needed()
    expect(stamped.locator("[data-plot-drawn]")).to_have_count(1)
    expect(rollout.get_by_label("Current step")).to_have_text("0 / 59")
    eventually(page, lambda: in_the_kernel(page, "print(stamped.episode, stamped.step)"), "2 10")
    in_the_kernel(page, "stamped.episode = 1; stamped.step = 33")
    expect_stamp(1, 33)
    stamped.locator(".eb-plot").scroll_into_view_if_needed()
    expect(stamped.locator(".eb-chunk")).to_have_attribute("d", re.compile(r"^M[^L]+(L[^L]+){4}$"))
    assert [url for url in asked if not url.startswith((lab, "blob:", "data:")) or "/frames/" in url] == []
    page.close()
