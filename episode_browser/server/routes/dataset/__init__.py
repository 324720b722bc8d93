"""The routes of a whole dataset: its scan, its table of episodes and its reviews."""

from .routes import dataset_routes

__all__ = ["dataset_routes"]
