"""Bridge to the top-level `loaders/` of a checkout. In a wheel, that package takes this module's place."""

from loaders import *  # noqa: F403
