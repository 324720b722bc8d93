"""One folder for each family of formats, and the search for a dataset among them."""

from .finding import may_be_a_dataset, open_dataset
from .table import FORMATS, Format

__all__ = ["FORMATS", "Format", "may_be_a_dataset", "open_dataset"]
