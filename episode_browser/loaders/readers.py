from loaders.readers import *  # noqa: F403
