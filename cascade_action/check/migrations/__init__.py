"""Reads the migrations of a change, without running them."""
