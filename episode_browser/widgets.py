"""Pieces of page that more than one page needs."""

import streamlit as st

from .links import Address
from .loaders import DatasetError, SeveralDatasetsError
from .navigation import episode_page
from .text import as_text

CHOICES_SHOWN = 50


def show_failure(error: DatasetError) -> None:
    """Say why a location did not open; for a folder of datasets, offer them."""
    if not isinstance(error, SeveralDatasetsError):
        st.error(as_text(error), icon=":material/error:")
        return
    st.info(as_text(f"{error.file}: {error.cause}. Choose one."), icon=":material/folder_copy:")
    names = list(error.choices)
    if len(names) > CHOICES_SHOWN:
        wanted = st.text_input("Filter by name").lower()
        names = [name for name in names if wanted in name.lower()]
    with st.container(gap="xsmall"):
        for name in names[:CHOICES_SHOWN]:
            query = Address(error.choices[name]).query()
            st.page_link(episode_page(), label=as_text(name), icon=":material/dataset:", query_params=query)
    if len(names) > CHOICES_SHOWN:
        st.caption(f"{len(names) - CHOICES_SHOWN:,} more match.")
