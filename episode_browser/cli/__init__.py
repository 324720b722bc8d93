"""The `episode-browser` command, one file for each of its commands."""
