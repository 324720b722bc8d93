"""The Open page: one box for any location, recent and well-known sources, and the sample."""

from functools import partial

import streamlit as st

from episode_browser import DatasetError
from episode_browser.links import Address, PastedLink
from episode_browser.loaders.errors import SeveralDatasetsError, UnclearEpisodesError
from episode_browser.loaders.sources import linked_moment
from episode_browser.predictions import SEPARATOR
from episode_browser.sample import ROLLOUTS_SOURCE, SAMPLE_PREDICTIONS, SAMPLE_SOURCE
from episode_browser.server.streamlit.browsing import FOLDER, browse_folders
from episode_browser.server.streamlit.components import follow_link
from episode_browser.server.streamlit.examples import EXAMPLES
from episode_browser.server.streamlit.markdown import as_text
from episode_browser.server.streamlit.navigation import episode_page, query, workspace
from episode_browser.server.streamlit.progress import wait_for
from episode_browser.server.streamlit.widgets import show_failure

server = workspace()

CHOOSE = "choose"
"""The link's parameter for a location that needs a choice, so that Back and a reload find its list or its question."""
ABOUT_POLICY = (
    "An early and a late checkpoint. The policy is told where the cube and the tray are, and sees no pictures."
)
ABOUT_ROLLOUTS = (
    "Three checkpoints try the task from the same 20 starts. The first opening films these, which takes a while."
)


def show_outcome(typed: str, waiting: str, *, is_asked_now: bool, predictions: str | None = None) -> None:
    """Opens the location, or says why it cannot. A location that only the link names is checked, but not opened."""
    pasted = PastedLink.parse(typed)
    address = pasted.address if pasted else Address(typed, predictions=predictions)
    open_at = server.datasets.as_remembered if is_asked_now and not pasted else server.datasets.at
    try:
        dataset = wait_for(waiting, partial(open_at, address))
    except DatasetError as error:
        if is_asked_now:
            keep_in_link(typed if isinstance(error, SeveralDatasetsError | UnclearEpisodesError) else None)
        if answered := show_failure(error, address):
            follow_link(pasted.leading_to(answered) if pasted else answered.episode_link())
        return
    if is_asked_now:
        episode, seconds = linked_moment(address.source)
        step = round(seconds * dataset.fps) if seconds and dataset.fps else None
        address = Address.of(dataset)
        follow_link(pasted.leading_to(address) if pasted else address.episode_link(episode, step))


def keep_in_link(location: str | None) -> None:
    """Each write is an entry in the browser's history, so nothing is written twice."""
    if location is None:
        st.query_params.pop(CHOOSE, None)
    elif location != st.query_params.get(CHOOSE):
        st.query_params[CHOOSE] = location


def source_list(title: str, sources: list[str], icon: str) -> None:
    if sources:
        st.subheader(title, anchor=False)
        with st.container(gap="xxsmall"):
            for source in sources:
                parameters = Address(source).query()
                st.page_link(episode_page(), label=as_text(source), icon=f":material/{icon}:", query_params=parameters)


def public_examples() -> None:
    st.subheader("Public datasets", anchor=False)
    for column, (kind, examples) in zip(st.columns(len(EXAMPLES)), EXAMPLES.items(), strict=True):
        offered = {
            name: source
            for name, source in examples.items()
            if not source.startswith("gs://") or server.settings.policy.allows_address(source)
        }
        with column, st.container(gap="xxsmall"):
            st.caption(kind)
            for name, source in offered.items():
                icon, parameters = ":material/public:", Address(source).query()
                st.page_link(episode_page(), label=name, icon=icon, help=as_text(source), query_params=parameters)
            if not offered:
                st.caption("This server does not allow access to these datasets.")


with st.container(horizontal_alignment="center"), st.container(width=720):
    st.title("Open a dataset", anchor=False)
    st.markdown("Play its episodes, see first those that need a look, and export the rest for training.")
    with st.form("location", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "org/name, a pasted link, gs://bucket/folder"
        if not server.settings.is_shared:
            hint += " or ~/data/my-dataset"
        linked = query().get(CHOOSE) or query().get("source", "")
        typed = st.text_input("Location", linked, placeholder=hint, key="location_box")
        submitted = st.form_submit_button("Open", type="primary")
    st.caption(
        "A folder, a Hugging Face dataset, a LeRobot visualizer link, or a folder on a web server or in a bucket. "
        "It may hold LeRobot, RLDS (Open X-Embodiment, VIMA), HDF5 (ALOHA, robomimic, LIBERO, D4RL), Minari, "
        "GIA-tokenized Atari, Atari VLM or JAT data, ROS or MCAP logs, or your own arrays and tables."
    )
    if submitted:
        st.query_params.pop(FOLDER, None)  # or the folders would come between the box and its result
    picked = browse_folders()
    start = server.settings.start if server.settings.holds_several else None
    asked = typed if submitted else picked
    with st.container():
        if asked is not None:
            show_outcome(asked, "Reading the metadata", is_asked_now=True)
        elif unfinished := query().get(CHOOSE, start and start.source):
            show_outcome(unfinished, "Reading the metadata", is_asked_now=False)

    source_list("On this server", [f"root://{root.name}" for root in server.settings.policy.roots], "folder")
    source_list("Recent", server.recent.read(), "history")
    public_examples()
    with st.container(border=True):
        st.subheader("No data at hand?", anchor=False)
        st.markdown(
            "Twelve pick-and-place episodes of a **simulated** arm with two cameras, made on this machine in a few "
            "seconds. Three of them went wrong: see whether you can spot how. "
            "A small policy was fitted to the first nine."
        )
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            is_plain = st.button("Open the sample", icon=":material/play_arrow:")
            is_predicted = st.button(
                "With the policy's predictions", icon=":material/timeline:", type="tertiary", help=ABOUT_POLICY
            )
            is_rolled_out = st.button(
                "The policy's rollouts", icon=":material/smart_toy:", type="tertiary", help=ABOUT_ROLLOUTS
            )
        if is_plain or is_predicted:
            first, *_, last = SAMPLE_PREDICTIONS
            shown = SEPARATOR.join([first, last]) if is_predicted else None
            show_outcome(SAMPLE_SOURCE, "Simulating twelve episodes", is_asked_now=True, predictions=shown)
        if is_rolled_out:
            show_outcome(ROLLOUTS_SOURCE, "Training the policy, and filming 60 trials", is_asked_now=True)
