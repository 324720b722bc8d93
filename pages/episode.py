"""The Episode page: the player, or what is wrong with the link and the nearest thing to it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from episode_browser import Dataset, DatasetError, library, links
from episode_browser.ahead import fetch_ahead
from episode_browser.links import Address
from episode_browser.loaders import UnknownChoiceError, UnknownEpisodeError, linked_moment, noting_failures
from episode_browser.navigation import go_to, open_page, query
from episode_browser.player import manifest, show_player
from episode_browser.recent import remember
from episode_browser.sidebar import dataset_name, show_sidebar
from episode_browser.text import as_text
from episode_browser.waiting import wait_for
from episode_browser.widgets import show_failure


def offer(problem: str, label: str, address: Address, episode_id: int | None = None) -> None:
    st.warning(as_text(problem), icon=":material/link_off:")
    st.button(as_text(label), type="primary", on_click=go_to, args=(address, episode_id))


def open_linked_dataset(address: Address) -> Dataset | None:
    try:
        return wait_for("Reading the metadata", lambda: library.dataset_at(address))
    except UnknownChoiceError as error:
        label = f"Open {error.option} {error.nearest}" if error.nearest else f"Open without the {error.option}"
        offer(str(error), label, replace(address, **{error.option: error.nearest}))  # type: ignore[arg-type]
    except DatasetError as error:
        show_failure(error)
        if address.revision:
            st.button("Open the latest revision", on_click=go_to, args=(replace(address, revision=None),))
        if address.subset or address.split:
            st.button(
                "Open the default subset and split", on_click=go_to, args=(replace(address, subset=None, split=None),)
            )
        st.page_link(open_page(), label="Open another location", query_params=Address(address.source).query())
    return None


def linked_episode(address: Address, dataset: Dataset) -> int | None:
    first = dataset.episode_ids[0]
    try:
        asked = links.episode_in(query())
        asked = linked_moment(query()["source"])[0] if asked is None else asked
        return first if asked is None else dataset.episode_ids[dataset.position_of(asked)]
    except UnknownEpisodeError as error:
        offer(str(error), f"Open episode {error.nearest}", address, error.nearest)
    except ValueError:
        offer(f"The link's episode, {query()['episode']!r}, is not a number.", f"Open episode {first}", address, first)
    return None


def describe(address: Address, dataset: Dataset, episode_id: int) -> tuple[dict[str, Any], str]:
    with noting_failures():  # so that a file which does not arrive is waited for once
        opened = library.open_episode(address, dataset, episode_id)
        return manifest(address, dataset, opened), opened.token


def show(address: Address) -> None:
    # Messages come and go in a container of their own, because a component that moves is built anew.
    with st.container():
        dataset = open_linked_dataset(address)
        if dataset is None:
            return
        address = Address.of(dataset)
        episode_id = linked_episode(address, dataset)
        show_sidebar(address, dataset, episode_id)
        if episode_id is None:
            return
        st.set_page_config(f"Episode {episode_id} · {dataset_name(dataset)}")
        described, token = wait_for(f"Reading episode {episode_id}", lambda: describe(address, dataset, episode_id))
    show_player(described, token, links.identity(st.query_params.to_dict()))
    remember(address.source)
    for following in dataset.episode_ids[described["position"] + 1 : described["position"] + 2]:
        fetch_ahead(address, dataset, following)


if linked := Address.from_query(query()):
    show(linked)
else:
    st.info("No dataset is open yet.", icon=":material/info:")
    st.page_link(open_page(), label="Open a dataset, or the sample")
