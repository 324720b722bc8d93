from loaders.formats import *  # noqa: F403
