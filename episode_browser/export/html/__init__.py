"""Writes one HTML file that holds the player and an episode."""
