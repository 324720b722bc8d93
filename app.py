"""Entry for `streamlit run app.py`, which looks for the literal `st.App(...)` below."""

import streamlit as st

from episode_browser.cli.serve import workspace_for_streamlit
from episode_browser.server.app import entry, middleware, routes

workspace = workspace_for_streamlit(st.get_option("server.address"))
app = st.App(entry(workspace), routes=routes(workspace), middleware=middleware(workspace.settings))
