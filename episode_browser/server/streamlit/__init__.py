"""The parts of the Streamlit pages, and all Python that knows Streamlit's insides."""
