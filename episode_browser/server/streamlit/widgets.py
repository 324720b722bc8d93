"""Pieces of page that more than one page needs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from ...layouts import NO_LAYOUT, OutdatedLayoutError, linked_layout, remember_layout
from ...links import Address
from ...loaders.errors import DatasetError, RemoteError, SeveralDatasetsError, UnclearEpisodesError, UnknownChoiceError
from ...loaders.formats import searched_folder
from ...loaders.model import Dataset
from .markdown import as_text
from .navigation import episode_page, go_to, open_page, query, workspace
from .progress import wait_for

CHOICES_SHOWN = 50


def show_failure(error: DatasetError, address: Address) -> Address | None:
    """Says why a location did not open, or asks what is missing. Returns the address with the user's answer, if any."""
    if isinstance(error, UnclearEpisodesError):
        return _ask_for_episodes(error, address)
    if isinstance(error, SeveralDatasetsError):
        _list_datasets(error)
        return None
    st.error(as_text(error), icon=":material/error:")
    if isinstance(error, OutdatedLayoutError):
        link = replace(address, layout=NO_LAYOUT).query()
        st.page_link(episode_page(), label="Open it without the layout", icon=":material/dataset:", query_params=link)
    elif not isinstance(error, RemoteError | UnknownChoiceError):
        _offer_to_follow(address)
    return None


def _offer_to_follow(address: Address) -> None:
    """A recorder may be about to fill the folder."""
    with suppress(DatasetError):
        if not searched_folder(address.source, address.revision, workspace().settings.policy).revision:
            label, link = "Follow it, and wait for the first episode", address.query() | {"follow": "1"}
            st.page_link(episode_page(), label=label, icon=":material/sensors:", query_params=link)


def _list_datasets(error: SeveralDatasetsError) -> None:
    st.info(as_text(f"{error.file}: {error.cause}. Choose one."), icon=":material/folder_copy:")
    names = list(error.choices)
    if len(names) > CHOICES_SHOWN:
        wanted = st.text_input("Filter by name", key=f"datasets in {error.file!a}", persist_state="session").lower()
        names = [name for name in names if wanted in name.lower()]
    with st.container(gap="xsmall"):
        for name in names[:CHOICES_SHOWN]:
            link = Address(error.choices[name]).query()
            st.page_link(episode_page(), label=as_text(name), icon=":material/dataset:", query_params=link)
    if len(names) > CHOICES_SHOWN:
        st.caption(f"{len(names) - CHOICES_SHOWN:,} more. Filter by name to find them.")


def _ask_for_episodes(error: UnclearEpisodesError, address: Address) -> Address | None:
    answer = None
    st.info(as_text(f"{error.file}: {error.cause}. What separates the episodes?"), icon=":material/help:")
    for name, effect in error.candidates.items():
        if st.button(as_text(f"{'Nothing' if name == 'files' else name}: {effect}"), f"{error.identity} {name}"):
            answer = name
    st.caption("You can change it later, above the cameras.")
    if answer is None:
        return None
    layout = replace(linked_layout(address.layout), episodes=answer)
    if workspace().settings.may_review:
        with suppress(DatasetError):  # the link still holds it
            remember_layout(error.identity, layout)
    return replace(address, layout=layout.text)


def offer_instead(problem: str, label: str, address: Address, episode_id: int | None = None) -> None:
    st.warning(as_text(problem), icon=":material/link_off:")
    st.button(as_text(label), type="primary", on_click=go_to, args=(address, episode_id))


def open_linked_dataset(address: Address) -> Dataset | None:
    try:
        return wait_for("Reading the metadata", partial(workspace().datasets.as_linked, address, query()))
    except UnknownChoiceError as error:
        label = f"Open {error.option} {error.nearest}" if error.nearest else f"Open without the {error.option}"
        offer_instead(str(error), label, replace(address, **{error.option: error.nearest}))  # type: ignore[arg-type]
    except DatasetError as error:
        if answered := show_failure(error, address):
            st.query_params["layout"] = answered.layout or ""
            st.rerun()
        if address.layout not in (None, NO_LAYOUT):
            st.button("Open it without the layout", on_click=go_to, args=(replace(address, layout=NO_LAYOUT),))
        if address.revision:
            st.button("Open the latest revision", on_click=go_to, args=(replace(address, revision=None),))
        if address.subset or address.split:
            st.button(
                "Open the default subset and split",
                on_click=go_to,
                args=(replace(address, subset=None, split=None, version=None, predictions=None),),
            )
        typed = Address(address.source).query()
        st.page_link(open_page(), label="Open another location", icon=":material/folder_open:", query_params=typed)
    return None


def show_linked(show: Callable[[Address], None]) -> None:
    """Calls `show` with the link's dataset, or leads to the Open page if the link names none."""
    if address := Address.from_query(query()):
        show(address)
        return
    st.info("No dataset is open yet.", icon=":material/info:")
    st.page_link(open_page(), label="Open a dataset, or the sample", icon=":material/folder_open:")
