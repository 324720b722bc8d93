"""The table of episodes: all that is known of an episode is a column, and every list of episodes is a view of it."""

from .answer import Answer, Neighbourhood, ask, neighbourhood
from .column import Column
from .table import EpisodeTable, table_of

__all__ = ["Answer", "Column", "EpisodeTable", "Neighbourhood", "ask", "neighbourhood", "table_of"]
