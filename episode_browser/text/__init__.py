"""Figures and names as people read them."""
