"""Entry for `streamlit run app.py`, which looks for the literal `st.App(...)` below."""

import streamlit as st

from episode_browser.navigation import main
from episode_browser.server import middleware, routes

app = st.App(main, routes=routes(), middleware=middleware())
