"""The Open page's folder browser."""

from pathlib import Path
from typing import Any

import streamlit as st

from ...links import escape_bytes, unescape_bytes
from ...loaders.errors import DatasetError
from ..state.folders import Child, look_into, starting_places
from .markdown import as_text
from .navigation import workspace

FOLDER = "folder"
"""The link's parameter for the folder on view, so that Back and a reload find it."""
TOGGLE = "is_browsing"
SCROLLED_FROM, HEIGHT = 8, 320


def _show_folder(location: str) -> None:
    st.query_params[FOLDER] = escape_bytes(location)


def _link_to(location: str) -> dict[str, Any]:
    return {"type": "tertiary", "on_click": _show_folder, "args": (location,)}


def _first_folder(places: list[str]) -> str:
    """Returns the folder of the dataset that was opened last, where the next one is likely to be."""
    recent = (Path(source).parent for source in workspace().recent.read())
    return next((str(folder) for folder in recent if folder.is_absolute() and folder.is_dir()), places[0])


def _toggle(places: list[str]) -> None:
    if st.session_state[TOGGLE]:
        _show_folder(_first_folder(places))
    else:
        st.query_params.pop(FOLDER, None)


def browse_folders() -> str | None:
    """Returns the location that has just been picked, if one has."""
    policy = workspace().settings.policy
    places = starting_places(policy)
    if not places:
        return None
    folder = st.query_params.get(FOLDER, "")
    st.session_state[TOGGLE] = bool(folder)
    if not st.toggle("Browse folders", key=TOGGLE, on_change=_toggle, args=(places,)):
        return None
    filter_key = f"names in {folder}"
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True):
            for place in places:
                name = place if "://" in place else "Home"
                st.button(as_text(name), f"start {escape_bytes(place)}", icon=":material/home:", **_link_to(place))
        try:
            view = look_into(unescape_bytes(folder), policy, st.session_state.get(filter_key, ""))
        except DatasetError as error:
            st.error(as_text(error), icon=":material/error:")
            return None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Up", icon=":material/arrow_upward:", disabled=not view.above, **_link_to(view.above or ""))
            st.markdown(f"**{as_text(view.location)}**", width="stretch")
            chosen = view.location if st.button("Open this folder") else None
        if view.more or st.session_state.get(filter_key):
            st.text_input("Filter by name", key=filter_key, persist_state="session")
        with st.container(
            gap="xxsmall", border=False, height=HEIGHT if len(view.children) > SCROLLED_FROM else "content"
        ):
            picked = [child.location for child in view.children if _is_picked(child)]
            if view.more:
                st.caption(f"{view.more:,} more. Filter by name to find them.")
            elif not view.children:
                st.caption("There are no folders here.")
    return picked[0] if picked else chosen


def _is_picked(child: Child) -> bool:
    """Draws the entry, and returns whether it was clicked as a dataset. Any other folder shows its contents."""
    label, key = as_text(child.name), f"child {escape_bytes(child.location)}"
    if not child.may_open:
        st.button(label, key, icon=":material/folder:", **_link_to(child.location))
        return False
    with st.container(horizontal=True, vertical_alignment="center"):
        is_picked = st.button(f"**{label}**", key, icon=":material/dataset:", type="tertiary")
        if child.is_folder:
            st.button(":gray[look inside]", f"inside {escape_bytes(child.location)}", **_link_to(child.location))
    return is_picked
