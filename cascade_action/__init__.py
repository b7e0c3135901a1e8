"""Cascade repairs downstream SQL when a table's schema changes.

The public surface is the `cascade` command, the two DataHub Actions plugins and their configuration.
Of the Python modules, only the names exported here are public.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
