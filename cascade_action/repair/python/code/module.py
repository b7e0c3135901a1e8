"""One file's Python: its syntax tree, its literals, and the way from a place in its code to a place in the file."""

import ast
import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from cascade_action.repair.placeholders.rendering import Rendering
from cascade_action.repair.python.code.literals import Escapes, stretches_of
from cascade_action.repair.python.code.pieces import LiteralId, TextPiece
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.util.lazy import cached_property

StringNode = ast.Constant | ast.JoinedStr
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
MUTATORS = frozenset(("append", "extend", "insert", "add", "update", "setdefault", "remove", "pop", "clear"))

_SIGN_OF_SQL = re.compile(
    r"(?:^|[\"'])\s*(?:select|insert|update|delete|merge|create)\s|\.[hs]ql\b[\"']|Operator\(", re.I | re.M
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")


def whole_file(path: str, text: str) -> Rendering:
    """The code of a `.py` file. A notebook's would have a region for each line, with the escapes of its JSON."""
    return Rendering.of([(text, PieceKind.TEXT, Span(path, 0, len(text)))])


class PythonModule:
    """A parsed file. Making one raises `CannotTell` if the code does not parse."""

    def __init__(self, path: str, source: Rendering) -> None:
        self.path = path
        self._source = source
        self._starts = [0, *accumulate(map(len, _LINE.findall(source.sql)))]
        self.code = re.sub(r"[\ud800-\udfff]", "\ufffd", source.sql)  # bytes of another encoding
        self.tree = self._parsed()
        self.attributes_read = cache(_attributes_read)
        self._parts: dict[StringNode, list[TextPiece | Span]] = {}

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def literals(self) -> dict[StringNode, LiteralId]:
        """The id of each string, in order. Those within the fields of an f-string are left out."""
        formatted = (node for node in self.nodes if isinstance(node, ast.JoinedStr))
        inner = {each for node in formatted for value in node.values for each in ast.walk(value)}
        strings = (node for node in self.nodes if isinstance(node, StringNode) and _is_string(node))
        ordered = sorted((node for node in strings if node not in inner), key=lambda n: (n.lineno, n.col_offset))
        return {node: LiteralId(self.path, number) for number, node in enumerate(ordered)}

    @cached_property
    def strings(self) -> list[StringNode]:
        """The literals, by their numbers."""
        return list(self.literals)

    def written(self, literal: LiteralId) -> str:
        """A literal's text, with `{}` for each field."""
        node = self.strings[literal.number]
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        return "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)

    def parts(self, node: StringNode) -> list[TextPiece | Span]:
        """The pieces of a literal, and the place of each field between them."""
        if node not in self._parts:
            self._parts[node] = list(self._read(node))
        return self._parts[node]

    def span(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword) -> Span:
        """Where a node is written in the file."""
        start, end = self.extent(node)
        return self._source.origin(start, end) if start < end <= len(self.code) else Span(self.path, 0, 0)

    def literal_at(self, offset: int) -> StringNode | None:
        """The literal around this offset of the file, if any."""
        index = bisect_right(self.strings, offset, key=lambda node: self.span(node).start) - 1
        return self.strings[index] if index >= 0 and offset < self.span(self.strings[index]).end else None

    @cached_property
    def shape(self) -> list[object]:
        """A value that is equal for modules that differ only in layout, comments and their literals' text."""
        found: list[object] = []
        pending: list[object] = [self.tree]
        for each in pending:
            if isinstance(each, ast.JoinedStr) and each in self.literals:
                pending += ("f-string", [part for part in each.values if not isinstance(part, ast.Constant)])
            elif isinstance(each, ast.Constant) and each in self.literals:
                found.append(str)
            elif isinstance(each, ast.AST):
                found.append(type(each))
                pending += (value for _, value in ast.iter_fields(each))
            elif isinstance(each, list):
                found.append(len(each))
                pending += each
            else:
                found.append(repr(each))
        return found

    @cached_property
    def references(self) -> dict[str, list[ast.AST]]:
        """By name: the places that read it, as a variable or an attribute, or import it under another."""
        found: dict[str, list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                found[node.id if isinstance(node, ast.Name) else node.attr].append(node)
            elif isinstance(node, ast.alias) and node.asname:
                found[node.name].append(node)
        return found

    @cached_property
    def altered(self) -> dict[FunctionNode, set[str]]:
        """The variables and `.attributes` that each function alters, other than its own."""
        return {node: _altered_by(node) for node in self.nodes if isinstance(node, FunctionNode)}

    @cached_property
    def unstable(self) -> set[str]:
        """The globals and `.attributes` whose value depends on which functions have run."""
        return {name for node, names in self.altered.items() for name in names - parameters_of(node)}

    @cached_property
    def has_sql(self) -> bool:
        return _SIGN_OF_SQL.search(self.code) is not None

    def has_sql_in(self, node: ast.stmt) -> bool:
        return _SIGN_OF_SQL.search(self.code, *self.extent(node)) is not None

    def _parsed(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):  # of escapes that the user's Python will warn of
                try:
                    return ast.parse(self.code)
                except SyntaxError:
                    from cascade_action.repair.python.code.newer_syntax import restated

                    self.code = restated(self.code, self._starts)
                    return ast.parse(self.code)
        except SyntaxError as error:
            raise CannotTell(f"its Python does not parse: {error.msg}", error.lineno or 1) from None
        except (ValueError, RecursionError, MemoryError):
            raise CannotTell("its Python does not parse") from None

    def extent(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno or 1, node.end_col_offset or 0)

    def _offset(self, line: int, column: int) -> int:
        """`ast` counts a line's bytes."""
        start = self._starts[min(line, len(self._starts)) - 1]
        if self.code.isascii():
            return start + column
        return start + len(self.code[start : start + column].encode()[:column].decode(errors="ignore"))

    def _read(self, node: StringNode) -> Iterator[TextPiece | Span]:
        literal, (first, last) = self.literals[node], self.extent(node)
        for start, end, text, escapes in stretches_of(self.code[first:last], isinstance(node, ast.JoinedStr)):
            start, end = first + start, first + end
            if text == self.code[start:end]:
                for own, kind, span in self._source.between(start, end):
                    yield TextPiece(own, _within(span, escapes), kind is PieceKind.TEXT, literal)
            else:
                span = _within(self._source.origin(start, end), escapes)
                yield span if text is None else TextPiece(text, span, False, literal)


def parameters_of(node: FunctionNode | ast.Lambda) -> set[str]:
    given = node.args
    return {
        each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg) if each
    }


def _attributes_read(function: FunctionNode) -> set[str]:
    return {node.attr for node in ast.walk(function) if isinstance(node, ast.Attribute)}


def _within(span: Span, escapes: Escapes) -> Span:
    return span._replace(escapes=escapes + span.escapes)


def _is_string(node: StringNode) -> bool:
    return isinstance(node, ast.JoinedStr) or isinstance(node.value, str)


def _altered_by(function: FunctionNode) -> set[str]:
    targets, own, declared = list[ast.expr](), set[str](), set[str]()
    for node in ast.walk(function):
        if isinstance(node, ast.Global | ast.Nonlocal):
            declared.update(node.names)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            targets.append(node)
        elif isinstance(node, ast.Subscript | ast.Attribute) and (
            isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in MUTATORS
        ):
            targets.append(node.value)
    is_setup = function.name in ("__init__", "__post_init__")
    attributes = {f".{each.attr}" for each in targets if isinstance(each, ast.Attribute) and not is_setup}
    return attributes | declared | ({each.id for each in targets if isinstance(each, ast.Name)} - own)
