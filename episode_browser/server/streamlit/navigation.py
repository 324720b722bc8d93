"""The entry that Streamlit runs for every page: the frame around it, and the ways between pages."""

from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from ...curation.selection import Selection
from ...links import Address, compared_in, identity
from ...loaders.errors import DatasetError
from ...player.bundle import WEB
from ...settings import project_path
from ..state import Workspace

HERE = Path(__file__).parent
LAST_COMPARISON = "last_comparison"
# Chromium reloads the icon whenever the link changes, so all through playback. An SVG would cost a document each time.
TAB_ICON = f"data:image/png;base64,{b64encode((HERE / 'tab-icon.png').read_bytes()).decode()}"


def open_page() -> Page:
    return st.Page(project_path("pages") / "open.py", title="Open", default=True)


def dataset_page() -> Page:
    return st.Page(project_path("pages") / "dataset.py", title="Dataset", url_path="dataset")


def episode_page() -> Page:
    return st.Page(project_path("pages") / "episode.py", title="Episode", url_path="episode")


def compare_page() -> Page:
    return st.Page(project_path("pages") / "compare.py", title="Compare", url_path="compare")


def judge_page() -> Page:
    return st.Page(project_path("pages") / "judge.py", title="Blind judging", url_path="judge")


def workspace() -> Workspace:
    """Streamlit passes nothing to a page, so the entry leaves it in the session."""
    found: Workspace = st.session_state["workspace"]
    return found


def query() -> dict[str, str]:
    """Returns the link's parameters, with the SOURCE of the command line if it names none."""
    parameters, start = st.query_params.to_dict(), workspace().settings.start
    return parameters if parameters.get("source") or not start else start.query() | parameters


def go_to(address: Address, episode: int | None = None, kept: Mapping[str, str] | None = None) -> None:
    """Shows another dataset or episode, as one new entry in the browser's history. Call it from a callback."""
    st.query_params.from_dict(address.query(episode) | dict(kept or {}))


def _sidebar_queries(link: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the sidebar's queries: for the episode, and for the last comparison if the episode is part of it."""
    place = identity(link)
    with suppress(DatasetError):  # the Compare page says what is wrong with its link
        if compared := compared_in(link):
            names = {"episodes", *asdict(compared[0].address)}  # also those of other datasets, as in `b.source`
            st.session_state[LAST_COMPARISON] = {key: link[key] for key in link if key.rpartition(".")[2] in names}
            place = compared[0].address.query(compared[0].episode)
    last = st.session_state.get(LAST_COMPARISON, {})
    is_part = any(place in (each.address.query(each.episode), each.address.query()) for each in compared_in(last))
    return place, last if is_part else place


def show_page(current_workspace: Workspace) -> None:
    st.session_state["workspace"] = current_workspace
    st.set_page_config("episode-browser", TAB_ICON, layout="wide", initial_sidebar_state=210)
    st.html(WEB / "hosts/streamlit/frame.css")
    pages = [open_page(), dataset_page(), episode_page(), compare_page()]
    # Only the links get icons: Streamlit may take a page's own icon for the tab, and fetches that from Google.
    icons = [":material/folder_open:", ":material/dataset:", ":material/movie:", ":material/compare:"]
    # Streamlit's own menu would drop the parameters that say which episode is open.
    current = st.navigation([*pages, judge_page()], position="hidden")
    st.logo(str(HERE / "icon.svg"), size="medium")
    with st.sidebar, st.container(gap="xxsmall"):
        place, comparison = _sidebar_queries(query())
        for page, icon in zip(pages, icons, strict=True):
            kept = (comparison if page.url_path == "compare" else place) | Selection.in_query(query())
            st.page_link(page, icon=icon, query_params=kept, width="stretch")
    current.run()
