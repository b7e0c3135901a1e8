from cascade_action.repair.migrations.liquibase import applied_changesets, is_changelog
from cascade_action.repair.migrations.recognition import Migrations, has_migration_marks, is_usual_place
from cascade_action.repair.migrations.timeline import MigrationOrder, way_up

__all__ = [
    "MigrationOrder",
    "Migrations",
    "applied_changesets",
    "has_migration_marks",
    "is_changelog",
    "is_usual_place",
    "way_up",
]
