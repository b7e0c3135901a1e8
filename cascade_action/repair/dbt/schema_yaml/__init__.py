"""Makes a project's YAML follow a table's change: columns and their tests, fixtures and semantic models."""
