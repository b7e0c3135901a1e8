"""Frozen values that all layers share. The journal stores them, so a new field needs a default."""
