"""The table of episodes: all that is known of an episode is a column, and every list of episodes is a view of it."""

from .answer import Answer, ask
from .column import Column
from .neighbours import Neighbourhood, around, neighbourhood
from .table import EpisodeTable, table_of

__all__ = ["Answer", "Column", "EpisodeTable", "Neighbourhood", "around", "ask", "neighbourhood", "table_of"]
