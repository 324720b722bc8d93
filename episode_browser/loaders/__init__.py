"""A bridge to the top-level `loaders/` of a checkout. In a wheel, that package takes the place of this one."""
