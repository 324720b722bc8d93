"""The Open page: a box for a location, and the sample."""

import streamlit as st

from episode_browser import DatasetError, library
from episode_browser.links import Address
from episode_browser.navigation import episode_page, query
from episode_browser.settings import LAUNCH, SAMPLE_SOURCE
from episode_browser.widgets import show_failure


def try_to_open(source: str, waiting: str, *, go: bool) -> None:
    address = Address(source)
    try:
        with st.spinner(waiting):
            dataset = library.dataset_at(address)
    except DatasetError as error:
        show_failure(error)
        return
    if go:
        st.session_state.pop("last_tried", None)
        st.switch_page(episode_page(), query_params=library.canonical(address, dataset).query())


with st.container(horizontal_alignment="center"), st.container(width=720):
    st.title("Open a dataset", anchor=False)
    st.markdown("Play any episode frame by frame, and send a link to the exact step. Nothing is converted or copied.")
    with st.form("location", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Location", query().get("source", ""), placeholder="~/data/my-dataset")
        submitted = st.form_submit_button("Open", type="primary")
    st.caption(
        "A dataset's folder, any file in it, or a folder of several datasets: "
        "LeRobot, RLDS (Open X-Embodiment, VIMA), GIA-tokenized Atari, Atari VLM or JAT."
    )
    if submitted:
        st.session_state["last_tried"] = typed
    # Kept across runs, so that a folder's list of datasets stays while it is filtered.
    tried = st.session_state.get("last_tried", LAUNCH.source if LAUNCH.holds_several else None)
    if tried is not None:
        try_to_open(tried, "Reading the metadata…", go=submitted)

    st.space("small")
    with st.container(border=True):
        st.subheader("No data at hand?", anchor=False)
        st.markdown(
            "Twelve pick-and-place episodes of a **simulated** arm with two cameras, made on this machine in a few "
            "seconds. Three of them went wrong: see whether you can spot how."
        )
        if st.button("Open the sample", icon=":material/play_arrow:"):
            try_to_open(SAMPLE_SOURCE, "Simulating twelve episodes…", go=True)
