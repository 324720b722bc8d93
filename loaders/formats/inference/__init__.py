"""Builds episodes from arrays whose meaning no file declares."""
