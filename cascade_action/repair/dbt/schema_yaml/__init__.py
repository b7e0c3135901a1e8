"""Makes a project's YAML follow a table's change: columns and their tests, fixtures and semantic models."""

from cascade_action.repair.dbt.schema_yaml.sections import PropertyEdits, property_edits

__all__ = ["PropertyEdits", "property_edits"]
