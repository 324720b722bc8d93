from loaders.model import *  # noqa: F403
