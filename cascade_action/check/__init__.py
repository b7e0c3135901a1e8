"""Judges a change before it merges. `judge.py` has the steps; this file imports none, so `evidence` stays light."""
