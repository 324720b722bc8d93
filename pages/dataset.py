"""The Dataset page: findings, statistics, the table of episodes and the reviews."""

import os

import streamlit as st

from episode_browser.analysis.checks import CHECKS
from episode_browser.analysis.insights import TITLES
from episode_browser.links import Address
from episode_browser.predictions import SEPARATOR
from episode_browser.sample import ROLLOUTS_SOURCE, SAMPLE_PREDICTIONS, SAMPLE_SOURCE
from episode_browser.server.streamlit.components import show_overview
from episode_browser.server.streamlit.navigation import workspace
from episode_browser.server.streamlit.progress import wait_for
from episode_browser.server.streamlit.sidebar import show_sidebar
from episode_browser.server.streamlit.widgets import open_linked_dataset, show_linked
from episode_browser.summary import dataset_name, file_stem

server = workspace()


def show(address: Address) -> None:
    # Messages come and go in a container of their own, because a component that moves is built anew.
    with st.container():
        dataset = open_linked_dataset(address)
        if dataset is None:
            return
        address = Address.of(dataset)
        show_sidebar(address, dataset)
        st.set_page_config(dataset_name(dataset))
        wait_for("Listing the episodes", lambda: server.scans.of(address, dataset).begin())
    folder = dataset.files.name()
    samples = {"rollouts": ROLLOUTS_SOURCE, "predictions": SEPARATOR.join(SAMPLE_PREDICTIONS)}
    about = {
        "name": dataset_name(dataset),
        "fileStem": file_stem(dataset),
        "folder": folder if os.path.isabs(folder) else None,
        "count": len(dataset),
        "address": address.query(),
        "checks": {check.name: check.title for check in CHECKS},
        "measures": TITLES,
        "isRemote": dataset.files.is_remote,
        "isShared": server.settings.is_shared,
        "samples": samples if address.source == SAMPLE_SOURCE else None,
    }
    show_overview(about, server.datasets.token_for(address))
    server.recent.remember(address.source)


show_linked(show)
