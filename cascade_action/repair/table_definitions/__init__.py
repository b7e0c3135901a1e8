"""CREATE TABLE statements that list a changed table's columns, in code that still runs.

The readers get the new names, so a table that such code makes afresh has to have them too.
"""

from cascade_action.repair.table_definitions.repairs import definition_repair

__all__ = ["definition_repair"]
