"""A temporary view hides a table only once it is made: `spark.table("orders").createTempView("orders")` reads that."""

import ast

from cascade_action.repair.python.code.module import FunctionNode, PythonModule
from cascade_action.repair.python.session import ModuleSession
from cascade_action.sql.names import Name
from cascade_action.sql.source_map import Span


def views_made_after(module: PythonModule, call: Span) -> set[Name]:
    """The views that only the rest of the call's own function makes, or of the module if it is in none."""
    nodes = (each for each in module.nodes if isinstance(each, ast.Call) and module.span(each) == call)
    if (node := next(nodes, None)) is None:
        return set()
    functions = (each for each in module.nodes if isinstance(each, FunctionNode) and node in ast.walk(each))
    start = module.extent(node)[1]
    end = min((module.extent(each)[1] for each in functions), default=len(module.code))
    elsewhere = module.code[:start] + module.code[end:]
    return set(ModuleSession(module.code[start:end]).tables).difference(ModuleSession(elsewhere).tables)
