"""The repair engine: files and changes in; proved edits and leftovers out. It knows nothing of DataHub or git.

A model is rendered (`template`), bound (`binding`, `analysis`), edited by offset (`editing`) and proved (`proof`).
"""

from cascade_action.repair.analysis.matching import TableLookup
from cascade_action.repair.codebase import Codebase, Output, Outputs, ReadTable, Rendered, Settings, read_sql
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.diffs import unified_diff
from cascade_action.repair.engine import repair
from cascade_action.repair.model_repair import Suggest
from cascade_action.sql.dialects import dialect_of

__all__ = [
    "Codebase",
    "Model",
    "Output",
    "Outputs",
    "ReadTable",
    "Rendered",
    "Settings",
    "Suggest",
    "TableLookup",
    "dialect_of",
    "read_sql",
    "repair",
    "unified_diff",
]
