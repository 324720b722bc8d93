"""Entry for `streamlit run app.py`, which looks for the literal `st.App(...)` below."""

import streamlit as st

from episode_browser.cli import configure_for_streamlit
from episode_browser.navigation import main
from episode_browser.server import middleware, routes

configure_for_streamlit(st.get_option("server.address"))
app = st.App(main, routes=routes(), middleware=middleware())
