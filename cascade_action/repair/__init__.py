"""The repair engine: files and changes in; proved edits and leftovers out. It knows nothing of DataHub or git.

A model is rendered (`template`), bound (`binding`, `analysis`), edited by offset (`editing`) and proved (`proof`).
"""

from cascade_action.repair.analysis.matching import TableLookup
from cascade_action.repair.contents.models import Model
from cascade_action.repair.dialects import dialect_of
from cascade_action.repair.diffs import unified_diff
from cascade_action.repair.engine import repair
from cascade_action.repair.mending import Suggest
from cascade_action.repair.project import Output, Outputs, Project, ReadTable, Rendered, Settings, read_sql

__all__ = [
    "Model",
    "Output",
    "Outputs",
    "Project",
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
