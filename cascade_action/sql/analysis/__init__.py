"""Binds a project's models to its tables as they were before a change, or as they are after it."""
