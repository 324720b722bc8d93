from loaders.limits import *  # noqa: F403
