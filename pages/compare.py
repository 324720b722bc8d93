"""The Compare page: two to four episodes on one clock."""

from functools import partial

import streamlit as st

from episode_browser import Dataset, DatasetError
from episode_browser.curation.selection import Selection
from episode_browser.links import MOST_COMPARED, Address, Compared, compared_in
from episode_browser.player.landmarks import landmarks
from episode_browser.server.routes.opening import describe, prefetch_next
from episode_browser.server.streamlit.components import show_comparison
from episode_browser.server.streamlit.config import api_path
from episode_browser.server.streamlit.navigation import query, workspace
from episode_browser.server.streamlit.progress import wait_for
from episode_browser.server.streamlit.sidebar import show_sidebar
from episode_browser.server.streamlit.widgets import offer_instead, open_linked_dataset, show_linked

server = workspace()


def first_pair(address: Address, dataset: Dataset) -> list[Compared]:
    """Returns the link's episode and the next one, for a link that lists no episodes to compare."""
    asked = query().get("episode", "")
    start = dataset.position_of(int(asked)) if asked.isdecimal() else 0
    ids = dataset.episode_ids
    return [Compared(address, ids[at % len(ids)]) for at in range(start, start + min(len(ids), 2))]


def read(compared: Compared, selection: Selection, *, is_last: bool) -> dict[str, object]:
    dataset = server.datasets.at(compared.address)
    address = Address.of(dataset)
    described, opened = describe(
        server, dataset, compared.episode, selection if is_last else Selection(), api_path(), wait=True
    )
    if not described["length"]:
        raise opened.error or DatasetError(address.source, "the episode has no steps", "Compare another.")
    if is_last:
        prefetch_next(server, dataset, described)
    scan = server.scans.showing(address, dataset, opened)
    found = landmarks(scan, scan.snapshot(dataset.position_of(compared.episode)), opened.episode)
    return {"manifest": described, **found}


def show(address: Address) -> None:
    requested = st.query_params.to_dict()  # now, since the next run may change it under this one
    # Messages come and go in a container of their own, because a component that moves is built anew.
    with st.container():
        dataset = open_linked_dataset(address)
        if dataset is None:
            return
        show_sidebar(Address.of(dataset), dataset)
        try:
            wanted, selection = compared_in(query()) or first_pair(address, dataset), Selection.from_query(query())
        except DatasetError as error:
            offer_instead(str(error), "Compare the first two episodes", address)
            return
        problems, members = [], []
        if len(wanted) > MOST_COMPARED:
            problems.append(f"The link lists {len(wanted)} episodes. The first {MOST_COMPARED} are shown.")
            wanted = wanted[:MOST_COMPARED]
        for compared in wanted:
            work = partial(read, compared, selection, is_last=compared is wanted[-1])
            try:
                members.append(wait_for(f"Reading episode {compared.episode}", work))
            except DatasetError as error:
                problems.append(f"Episode {compared.episode} is left out. {error}")
        if not members:
            offer_instead(" ".join(problems), "Compare the first two episodes", address)
            return
        st.set_page_config(f"Compare {', '.join(str(each.episode) for each in wanted)}")
    show_comparison({"members": members, "problems": problems, "requested": requested})


show_linked(show)
