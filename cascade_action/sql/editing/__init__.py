"""Proposes edits, the smallest first. Nothing here has to be right: the proof decides."""
