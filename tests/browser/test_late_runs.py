"""The player turns to another episode before Streamlit's answer about the last one has come."""

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ..support.browser import eventually, link_of, stored

RECORD_EPISODES = """
window.episodesShown = [];
addEventListener("episode-browser:shown", ({ detail }) => {
  if (episodesShown.at(-1) !== detail) episodesShown.push(detail);
});
"""


class SlowStreamlit:
    """Holds back what the server says over Streamlit's socket, one list for each run of the page that it finishes."""

    def __init__(self, page):
        self.page, self.is_holding, self.runs, self._running = page, False, [], []
        page.route_web_socket("**/_stcore/stream", self._connect)
        page.add_init_script(RECORD_EPISODES)

    def _connect(self, socket):
        self._socket = socket
        socket.connect_to_server().on_message(self._receive)

    def _receive(self, message):
        if not self.is_holding:
            self._socket.send(message)
            return
        self._running.append(message)
        parsed = ForwardMsg.FromString(message)
        if parsed.HasField("script_finished") and parsed.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
            self.runs.append(self._running)
            self._running = []

    def hold(self):
        expect(self.page.get_by_role("navigation", name="Episodes")).to_be_visible()
        expect(self.page.locator(".eb-early")).to_have_count(0)
        expect(self.page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
        self.is_holding = True

    def press(self, key):
        """Waits until the server has run the page for it."""
        count = len(self.runs)
        self.page.keyboard.press(key)
        eventually(self.page, lambda: len(self.runs) > count, expected=True)

    def release(self, runs=None):
        released, self.runs = self.runs[:runs], self.runs[runs or len(self.runs) :]
        if runs is None:
            released.append(self._running)
            self.is_holding = False
        for run in released:
            for message in run:
                self._socket.send(message)


def picker(page):
    return page.get_by_test_id("stSidebar").locator("input:visible")


def write_note(page, text):
    page.keyboard.type(f"n{text}")
    page.keyboard.press("Enter")


@pytest.mark.parametrize("count", [5, 501], ids=["a menu", "a typed number"])
def test_the_sidebars_stale_picker_does_not_take_the_player_back(page, visit, tmp_path, count):
    root = write_table(tmp_path / "steps.csv", count)
    streamlit = SlowStreamlit(page)
    visit(root, episode=0)
    streamlit.hold()
    for episode in 0, 1:
        write_note(page, f"of {episode}")
        streamlit.press("]")
    streamlit.press("r")  # This is Streamlit's key to rerun the page.
    streamlit.release()
    expect(picker(page)).to_have_value("2")
    write_note(page, "of 2")
    notes = {episode: [f"of {episode}"] for episode in range(3)}
    eventually(page, lambda: {at: [note.text for note in each] for at, each in stored(root, "notes").items()}, notes)
    assert (link_of(page)["episode"], page.evaluate("episodesShown")) == ("2", [0, 1, 2])


def write_table(path, count):
    rows = [f"{episode},{episode + step / 10}" for episode in range(count) for step in range(3)]
    path.write_text("\n".join(["episode_index,action", *rows]))
    return path


def test_a_late_run_does_not_show_an_earlier_episode_while_the_next_is_coming(page, visit, tmp_path):
    streamlit = SlowStreamlit(page)
    page.route("**/open?*episode=3*", lambda route: route.abort())  # so only a run of the page can bring it
    visit(write_table(tmp_path / "steps.csv", 5), episode=0)
    streamlit.hold()
    for _ in range(3):
        streamlit.press("]")
    eventually(page, lambda: page.evaluate("episodesShown"), [0, 1, 2])
    for episode in "123":
        streamlit.release(runs=1)
        expect(picker(page)).to_have_value(episode)
    eventually(page, lambda: page.evaluate("episodesShown.at(-1)"), 3)
    assert page.evaluate("episodesShown") == [0, 1, 2, 3]
