"""The Dataset page: findings, statistics, the table of episodes and the reviews."""

import streamlit as st

from episode_browser import library
from episode_browser.checks import CHECKS
from episode_browser.links import Address
from episode_browser.navigation import query
from episode_browser.overview import survey_of
from episode_browser.player import show_overview
from episode_browser.recent import remember
from episode_browser.settings import LAUNCH
from episode_browser.sidebar import show_sidebar
from episode_browser.summary import dataset_name, file_stem
from episode_browser.waiting import wait_for
from episode_browser.widgets import open_linked_dataset, show_nothing_open


def show(address: Address) -> None:
    # Messages come and go in a container of their own, because a component that moves is built anew.
    with st.container():
        dataset = open_linked_dataset(address)
        if dataset is None:
            return
        address = Address.of(dataset)
        show_sidebar(address, dataset)
        st.set_page_config(dataset_name(dataset))
        wait_for("Listing the episodes", lambda: survey_of(address, dataset).begin())
    about = {
        "name": dataset_name(dataset),
        "fileStem": file_stem(dataset),
        "count": len(dataset),
        "address": address.query(),
        "checks": {name: check.title for name, check in CHECKS.items()},
        "isRemote": dataset.files.is_remote,
        "isShared": LAUNCH.is_shared,
    }
    show_overview(about, library.dataset_token(address))
    remember(address.source)


if linked := Address.from_query(query()):
    show(linked)
else:
    show_nothing_open()
