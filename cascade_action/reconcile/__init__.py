"""Looks at journal, catalog and forges as they are now, and makes them what they should be. See `steps`."""
