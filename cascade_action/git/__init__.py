"""Clones, commits and builds, through the `git` program."""
