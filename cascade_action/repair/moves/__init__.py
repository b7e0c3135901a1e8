"""Moved tables, in any format. They are repaired first, and changes to their columns then under the new name."""
