from loaders.errors import *  # noqa: F403
