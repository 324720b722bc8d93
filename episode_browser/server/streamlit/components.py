"""Mounts the player, a comparison or the overview of a dataset, in a Streamlit page."""

from collections.abc import Mapping
from uuid import uuid4

import streamlit as st

from ...player.bundle import style_sheet
from ..routes.assets import PLOTLY_PATH, web_path
from ..routes.opening import dataset_urls
from .config import api_path, base_path

# Inline code cannot import by path, so it only loads the real modules. Streamlit also cleans up after a run that the
# next one overtook. The component is still on screen then, and closing it would lose the keys pressed meanwhile.
LOADER = """
export default async function (component) {
  const { load } = await import(new URL(component.data.script, location.origin));
  const close = load(component.data.entry).mount(component);
  return () => component.parentElement.isConnected || close?.();
}
"""


def show_player(manifest: Mapping[str, object], requested: dict[str, str]) -> None:
    """`requested` is the episode as the link spelt it."""
    _mount("player", "hosts/streamlit/player.js", {**manifest, "requested": requested})


def show_verdicts(address: Mapping[str, str], name: str) -> None:
    _mount("follow", "hosts/streamlit/follow.js", {"address": address, "name": name, "url": f"{api_path()}/follow"})


def show_comparison(about: Mapping[str, object]) -> None:
    _mount("comparison", "hosts/streamlit/compare.js", about)


def show_episode_list(about: Mapping[str, object], token: str) -> None:
    _mount("episode_list", "hosts/streamlit/episode-list.js", {**about, "urls": _urls(token)})


def show_overview(about: Mapping[str, object], token: str) -> None:
    _mount("overview", "hosts/streamlit/dataset.js", {**about, "urls": _urls(token)})


def show_judging(about: Mapping[str, object], addresses: Mapping[str, Mapping[str, str]]) -> None:
    """`addresses` are the datasets', by their tokens."""
    datasets = [{"address": address, "urls": _urls(token)} for token, address in addresses.items()]
    _mount("judging", "hosts/streamlit/judge.js", {**about, "datasets": datasets})


def _urls(token: str) -> dict[str, str]:
    return dataset_urls(api_path(), token) | {"plotly": api_path() + PLOTLY_PATH}


def follow_link(link: str) -> None:
    """Goes to another page, as one entry in the browser's history. `link` is relative to the app's root."""
    _mount("navigate", "hosts/streamlit/navigate.js", {"link": f"{base_path()}/{link}"})


def _mount(name: str, module: str, data: Mapping[str, object]) -> None:
    # Plotly styles its charts through the document, so they break in a shadow root.
    component = st.components.v2.component(name, css=style_sheet(), js=LOADER, isolate_styles=False)
    code = {"script": f"{api_path()}{web_path()}/app.js", "entry": module}
    # `run` makes every run call `mount`, which puts the view back into a link that Streamlit has rewritten.
    component(key=name, data={**data, **code, "run": uuid4().hex})
