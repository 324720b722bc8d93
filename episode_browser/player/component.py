"""Mounts the player in a Streamlit page."""

import streamlit as st

from .assets import PLOTLY_PATH, style_sheet, web_path
from .manifest import Json
from .routes import api_path

# Inline code cannot import by path, so it only loads the real modules.
LOADER = """
export default async function (component) {
  const { mount } = await import(new URL(component.data.urls.main, location.origin));
  return mount(component);
}
"""


def show_player(manifest: Json, token: str, requested: dict[str, str]) -> None:
    """`requested` is the episode as the link spelt it, by which the player knows that the link is its own."""
    # Plotly styles its charts through the document, so they break in a shadow root.
    player = st.components.v2.component("player", css=style_sheet(), js=LOADER, isolate_styles=False)
    urls = {
        "main": f"{api_path()}{web_path()}/main.js",
        "plotly": api_path() + PLOTLY_PATH,
        "episode": f"{api_path()}/episodes/{token}",
    }
    player(key="player", data=manifest | {"urls": urls, "requested": requested})
