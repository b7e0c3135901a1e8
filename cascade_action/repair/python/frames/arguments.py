"""The columns that the arguments of a frame's method read and make."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from cascade_action.repair.python.frames.reads import name_of, string_of

_OUTPUT = re.compile(r"\bas\s+`?(\w+)`?\s*\Z", re.IGNORECASE)
_TEXT_IN_SQL = re.compile(r"'[^']*'")
_ALL_COLUMNS = re.compile(r"(?:^|[.,])\s*\*\s*(?:$|,|except\b)|(?<!count)\(\s*\*\s*\)|^\^.*\$$", re.IGNORECASE)
_BEFORE_VALUE = re.compile(r"""(?:[=<>'"]|\b(?:in\s*\(?|between|like))\s*\Z""", re.IGNORECASE)
_TAKES_VALUES = frozenset(
    ("lit", "isin", "is_in", "between", "is_between", "like", "rlike", "contains", "startswith", "endswith", "cast")
) | {"limit", "head", "tail", "sample", "show", "count", "len"}
_PICKS_COLUMNS = frozenset(("all", "exclude", "nth", "colRegex"))
_SETTINGS = frozenset(("how", "ascending", "descending", "truncate", "seed", "n"))
_MAKES_KEYWORDS = frozenset(("select", "with_columns", "agg", "assign", "group_by"))


@dataclass
class Arguments:
    frames: Collection[str]  # the variables that hold a frame
    results: Collection[str]  # those that hold what any call gave, which may be a column
    functions: Collection[str]  # the names of the library's own functions and modules
    read: list[tuple[str, ast.expr]] = field(default_factory=list)  # text that names columns, with its place
    made: list[str] = field(default_factory=list)
    has_all: bool = False  # they have `*` or the like
    is_open: bool = False  # they may name columns that cannot be seen here
    has_variable: bool = False  # where a value is usual, and a Column may stand

    def of_call(self, call: ast.Call, skipped: Collection[object] = ()) -> "Arguments":
        """`skipped` are arguments, and keywords, that do not concern the frame."""
        method = name_of(call)
        given = [each for each in call.args if each not in skipped]
        named = [each for each in call.keywords if each.arg not in (*_SETTINGS, *skipped) and each.value not in skipped]
        if method in _TAKES_VALUES:
            return self
        if method in ("withColumn", "withColumnRenamed") and len(given) == 2:
            self._make(given.pop(method == "withColumnRenamed"))
        for node in (*given, *(each.value for each in named)):
            if isinstance(node, ast.Dict) and method in ("withColumns", "withColumnsRenamed", "rename"):
                for pair in zip(node.keys, node.values, strict=True):
                    made, read = pair if method == "withColumns" else pair[::-1]
                    self._make(made)
                    self.add(read)
            else:
                self.add(node)
        if method in _MAKES_KEYWORDS:
            self.made += [each.arg for each in named if each.arg]
        elif method == "filter":  # Polars' `filter(user_id=7)`
            self.read += [(each.arg, each.value) for each in named if each.arg]
        self.is_open |= not all(each.arg for each in named)
        return self

    def add(self, node: ast.AST | None) -> None:  # noqa: C901 - one case for each kind of node
        match node:
            case ast.Constant(value=str(text)):
                self.has_all |= bool(_ALL_COLUMNS.search(text))
                self.made += _OUTPUT.findall(text)
                self.read.append((_TEXT_IN_SQL.sub("", _OUTPUT.sub("", text)), node))
            case ast.JoinedStr():
                for before, each in zip([None, *node.values], node.values, strict=False):
                    if isinstance(each, ast.Constant):
                        self.read.append((string_of(each), node))
                    else:
                        self.is_open |= not _BEFORE_VALUE.search(string_of(before))
            case ast.Compare():
                for each in (node.left, *node.comparators):
                    self.add(None if each is not node.left and self._is_value(each) else each)
                    self.has_variable |= _is_variable(each)
            case ast.Call():
                self._call(node)
            case ast.Attribute(value=ast.Name(id=owner)) | ast.Subscript(value=ast.Name(id=owner)):
                self.is_open |= owner not in self.frames  # a frame's own columns are seen where its variable is used
                self.has_all |= string_of(getattr(node, "slice", None)) == "*"
            case ast.Attribute(value=ast.Attribute(attr="col")):  # `pl.col.user_id`
                self.read.append((node.attr, node))
            case ast.Name() | ast.Lambda():
                self.is_open = True
            case ast.AST():
                for child in ast.iter_child_nodes(node):
                    self.add(child)

    def _call(self, call: ast.Call) -> None:
        name, owner = name_of(call), getattr(call.func, "value", None)
        is_function = owner is None or isinstance(owner, ast.Name)
        if not isinstance(owner, ast.Name):
            self.add(owner)
        if name in ("alias", "name"):
            for each in call.args:
                self._make(each)
        elif name in ("lit", "cast", "len") or (name == "count" and "*" in map(string_of, call.args)):
            return
        elif name in _TAKES_VALUES and not is_function:
            for each in (one for given in call.args for one in getattr(given, "elts", [given])):
                self.add(None if isinstance(each, ast.Name | ast.Starred) or self._is_value(each) else each)
                self.has_variable |= _is_variable(each)
        else:
            is_selector = name in _PICKS_COLUMNS or name_of(owner or call) in ("cs", "selectors")
            self.has_all |= is_function and is_selector
            # A function of the user's own may name any column.
            self.is_open |= is_function and name_of(owner or call) not in self.functions
            for each in (*call.args, *(keyword.value for keyword in call.keywords)):
                self.add(each)

    def _is_value(self, node: ast.expr) -> bool:
        """Where either a value or a column may stand."""
        if isinstance(node, ast.Attribute | ast.Subscript):  # a setting, or a column that is seen where its frame is
            return isinstance(node.value, ast.Name)
        return isinstance(node, ast.Name | ast.Constant | ast.JoinedStr) and name_of(node) not in self.results

    def _make(self, node: ast.AST | None) -> None:
        self.made.append(string_of(node))


def _is_variable(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Starred | ast.Attribute | ast.Subscript)
