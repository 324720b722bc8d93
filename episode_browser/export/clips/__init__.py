"""Draws a scene as a video, a GIF or a picture."""
