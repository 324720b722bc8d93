"""The sidebar's summary of the open dataset, and its pickers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from ...curation.selection import Selection
from ...links import Address
from ...loaders.model import Dataset
from ...summary import dataset_name, headline
from .markdown import as_text
from .navigation import go_to, query

Value = TypeVar("Value")

LISTED_EPISODES = 500  # a longer menu slows every change of episode, so a number is typed instead
LISTED_NEIGHBOURS = 12
ALL_EPISODES = "all episodes"
OF_THESE_EPISODES = ("like", "by", "ranking")


def show_sidebar(address: Address, dataset: Dataset) -> None:
    with st.sidebar:
        with st.container(gap="xxsmall"):
            st.markdown(f"**{as_text(dataset_name(dataset))}**", help=as_text(address.source))
            st.caption("  \n".join(map(as_text, headline(dataset))))
            if dataset.revision:
                st.button(
                    f"Revision {dataset.revision[:7]}",
                    type="tertiary",
                    icon=":material/update:",
                    help="Links stay at this commit, since an edit can renumber episodes. Click to open the latest.",
                    on_click=go_to,
                    args=(replace(address, revision=None),),
                )
        # An example and predictions go by episodes' numbers, which are other recordings' in another subset or split.
        bare = replace(address, predictions=None)
        kept = {name: value for name, value in Selection.in_query(query()).items() if name not in OF_THESE_EPISODES}
        if len(dataset.subsets) > 1:
            _picker(
                "Subset",
                dataset.subsets,
                dataset.subset,
                lambda name: go_to(replace(bare, subset=name, split=None, version=None, layout=None), kept=kept),
            )
        splits = [ALL_EPISODES, *dataset.splits] if dataset.splits_are_optional else dataset.splits
        numbered_alike = address if dataset.splits_are_optional else bare  # Such splits only pick among the episodes.
        if len(dataset.splits) > 1 or (dataset.splits_are_optional and dataset.split):
            _picker(
                "Split",
                splits,
                dataset.split or ALL_EPISODES,
                lambda name: go_to(replace(numbered_alike, split=name if name in dataset.splits else None), kept=kept),
            )
        if dataset.neighbours:
            with st.container(gap="xxsmall"):
                st.caption("Also in this folder")
                for name, location in list(dataset.neighbours.items())[:LISTED_NEIGHBOURS]:
                    st.button(
                        as_text(name),
                        type="tertiary",
                        icon=":material/dataset:",
                        on_click=go_to,
                        args=(Address(location),),
                    )


def _following_link(label: str, linked: Value | None, on_pick: Callable[[Value], None]) -> dict[str, Any]:
    """Returns the key and the callback of a widget that shows a part of the link, which is the only state.

    A browser that has not had the last run's answer yet sends the value before it, as when R reruns the page. One
    widget for all values would take that for a choice, and change the link back. So each value has a widget of its own.
    """
    key = f"{label} {linked!r}"
    st.session_state[key] = linked

    def on_change() -> None:
        picked = st.session_state.get(key)
        if picked not in (None, linked):
            on_pick(picked)

    return {"key": key, "on_change": on_change}


def _picker(label: str, options: list[str], chosen: str | None, on_pick: Callable[[str], None]) -> None:
    st.selectbox(label, options, **_following_link(label, chosen, on_pick))


def episode_picker(address: Address, dataset: Dataset, episode_id: int | None, kept: dict[str, str]) -> None:
    """`kept` are the link's parameters that go along to the episode that is picked."""
    if len(dataset) <= LISTED_EPISODES:
        chosen = None if episode_id is None else str(episode_id)
        _picker("Episode", list(map(str, dataset.episode_ids)), chosen, lambda text: go_to(address, int(text), kept))
        return
    following = _following_link("Episode", episode_id, lambda number: go_to(address, number, kept))
    st.number_input("Episode", min_value=0, value=None, **following)
