"""Atari play as prompts for a vision-language model: one row a step, with nothing that names its episode."""
