"""Atari episodes as the GIA tokeniser wrote them: one stream of tokens an episode, cut into rows of fixed length."""
