from loaders.sources import *  # noqa: F403
