"""The pieces of the Streamlit pages."""
