"""The Judge page: the rollouts of one or several datasets, in random order and without their names."""

from functools import partial

import streamlit as st

from episode_browser import DatasetError
from episode_browser.curation.evaluation.evaluating import same_episodes
from episode_browser.links import Address, other_datasets_in
from episode_browser.server.streamlit.components import show_judging
from episode_browser.server.streamlit.markdown import as_text
from episode_browser.server.streamlit.navigation import query, workspace
from episode_browser.server.streamlit.progress import wait_for
from episode_browser.server.streamlit.widgets import open_linked_dataset, show_linked

server = workspace()


def show(address: Address) -> None:
    link = query()
    # Messages come and go in a container of their own, because a component that moves is built anew.
    with st.container():
        if (first := open_linked_dataset(address)) is None:
            return
        datasets = [first]
        try:
            for other in other_datasets_in(link):
                dataset = wait_for("Reading the metadata", partial(server.datasets.as_remembered, other))
                if not any(same_episodes(dataset, earlier) for earlier in datasets):
                    datasets.append(dataset)
        except DatasetError as error:  # To go on without it would leave its rollouts out of the mix.
            st.error(as_text(error), icon=":material/error:")
            return
    cameras = set.intersection(*({each.name for each in own.schema if each.kind == "camera"} for own in datasets))
    tokens = {server.datasets.token_for(each): each.query() for each in map(Address.of, datasets)}
    show_judging({"link": link, "cameras": sorted(cameras)}, tokens)


show_linked(show)
