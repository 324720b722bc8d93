"""Single steps of a position that are far larger than its others: angles that wrap around, and jumps."""

from .jump import Jump
from .wrap import Wrap

__all__ = ["Jump", "Wrap"]
