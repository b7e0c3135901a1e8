"""A Column that is made apart from any frame, as by `least = col("user_id")`, and so may be passed as a value."""

import ast
import re
from collections.abc import Collection

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.frames.reads import name_of, parents_in, string_of
from cascade_action.repair.word_index import longest_words
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import has_word

_MAKERS = ("col", "column", "expr", "sql_expr")
_MAY_MAKE = re.compile(rf"\b(?:{'|'.join(_MAKERS)})[.(]")


def has_loose_column(program: Program, name: str, methods: Collection[str]) -> bool:
    """Whether any file makes such a Column of this name. One within the arguments of a frame's `methods` is its own."""
    index = program.sources.words
    paths = sorted(path for path in index.having(longest_words([name])) if _MAY_MAKE.search(index.texts[path]))
    try:
        return any(_has_one(program.module(path), name.lower(), methods) for path in paths)
    except CannotTell:
        return True


def _has_one(module: PythonModule, name: str, methods: Collection[str]) -> bool:
    parents = parents_in(module)

    def is_loose(node: ast.AST) -> bool:
        while isinstance(node := parents[node], ast.expr | ast.keyword):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in methods:
                return False
        return True

    return any(has_word(_named_by(node).lower(), name) and is_loose(node) for node in module.nodes)


def _named_by(node: ast.AST) -> str:
    if isinstance(node, ast.Call) and name_of(node) in _MAKERS and node.args:
        return string_of(node.args[0])
    return node.attr if isinstance(node, ast.Attribute) and name_of(node.value) == "col" else ""
