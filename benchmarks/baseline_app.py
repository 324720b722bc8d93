"""The plain Streamlit way to step through an episode, with everything decoded and encoded beforehand."""

import io
import os

import plotly.graph_objects as go
import streamlit as st

from episode_browser import Episode, open_dataset


@st.cache_resource
def load() -> tuple[Episode, list[list[bytes]]]:
    episode = open_dataset(os.environ["BENCHMARK_SOURCE"])[0]
    cameras: list[list[bytes]] = []
    for camera in episode.cameras.values():
        cameras.append([])
        for step in range(len(episode)):
            file = io.BytesIO()
            camera.picture(step).save(file, "JPEG", quality=85)
            cameras[-1].append(file.getvalue())
    return episode, cameras


st.set_page_config(layout="wide")
episode, cameras = load()
step = st.slider("Step", 0, len(episode) - 1)
for column, frames in zip(st.columns(len(cameras)), cameras, strict=True):
    column.image(frames[step], output_format="JPEG")
joints = [episode.signals[name].rows[:, :3] for name in ("action", "observation.state")]  # the player draws them all
curves = [go.Scatter(y=values) for rows in joints for values in rows.T]
st.plotly_chart(go.Figure(curves).add_vline(step), key="plot")
