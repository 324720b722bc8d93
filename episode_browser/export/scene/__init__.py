"""Turns a link into a clip, a picture, or one HTML file that holds the player."""
