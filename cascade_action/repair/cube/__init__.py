"""Cube: the cubes of its YAML files. Members keep their names, and only SQL is edited."""
