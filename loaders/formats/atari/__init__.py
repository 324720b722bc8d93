"""The Atari datasets of GIA, JAT and vision-language agents, each a table on the Hub, and the games' actions."""

from .actions import action_names, all_actions, minimal_actions

__all__ = ["action_names", "all_actions", "minimal_actions"]
