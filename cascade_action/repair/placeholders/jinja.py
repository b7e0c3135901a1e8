"""Jinja in a plain script, as Airflow and schemachange use it. Its tags are parsed and looked at, and never run."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from cascade_action.repair.placeholders.rendering import Piece, Rendering, Values, within_limit
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.sql.text import line_at

_TAG = re.compile(
    r"\{\{[-+]?(?P<output>(?:(?!\{\{).){1,2000}?)[-+]?\}\}"
    r"|\{%[-+]?\s*(?P<keyword>[a-z]+)\b(?P<rest>(?:(?!\{%).)*?)[-+]?%\}"
    r"|\{#(?:(?!\{#).)*?#\}",
    re.DOTALL,
)
_PARSING = Environment(autoescape=True)
_CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
    "string": str,
    "safe": str,
    "sqlsafe": str,
}
_CLAUSES = {"if": ("elif", "else"), "for": ("else",)}
_WITHOUT_OUTPUT = ("", "import", "from", "do")


@dataclass
class _Part:
    keyword: str  # `text`, `output`, a statement's, or empty for a comment
    code: str
    span: Span
    body: list["_Part"] = field(default_factory=list)
    otherwise: "_Part | None" = None  # the next `elif` or `else`


class ScriptChoices:
    """The outcomes of one branch's conditions. Each is true unless it is flipped or settled."""

    def __init__(self, flipped: frozenset[str], settled: Mapping[str, bool] | None = None) -> None:
        self.flipped, self._settled = flipped, settled or {}
        self.met: dict[str, None] = {}

    def holds(self, condition: str) -> bool:
        key = " ".join(condition.split())
        if key in self._settled:
            return self._settled[key]
        if negated := re.fullmatch(r"not ([\w.]+)", key):
            return not self.holds(negated[1])
        self.met.setdefault(key)
        return key not in self.flipped


class ScriptTemplate:
    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._parts = self._nested(self._flat())

    def render(self, choices: ScriptChoices, values: Values) -> Rendering:
        return Rendering.of(_Run(self._text, choices, values).pieces(self._parts))

    def _flat(self) -> Iterator[_Part]:
        position, trims, is_raw = 0, False, False
        for tag in _TAG.finditer(self._text):
            keyword = "output" if tag["output"] else tag["keyword"] or ""
            if (is_raw and keyword != "endraw") or (tag["output"] and _is_array(tag["output"])):
                continue
            yield self._literal(position, tag.start(), trims, tag[0][2] == "-")
            position, trims, is_raw = tag.end(), tag[0][-3] == "-", keyword == "raw"
            keyword = "" if keyword in ("raw", "endraw") else keyword
            yield _Part(keyword, (tag["output"] or tag["rest"] or "").strip(), Span(self._path, *tag.span()))
        yield self._literal(position, len(self._text), trims, False)

    def _literal(self, start: int, end: int, trims_start: bool, trims_end: bool) -> _Part:
        text = self._text[start:end].lstrip() if trims_start else self._text[start:end]
        start, text = end - len(text), text.rstrip() if trims_end else text
        return _Part("text", text, Span(self._path, start, start + len(text)))

    def _nested(self, parts: Iterator[_Part]) -> list[_Part]:
        top = _Part("", "", Span(self._path, 0, 0))
        blocks = [("", top)]  # each open block's keyword, and its current clause
        for part in parts:
            keyword, clause = blocks[-1]
            if part.keyword in _CLAUSES.get(keyword, ()):
                clause.otherwise = part
                blocks[-1] = keyword, part
            elif part.keyword == f"end{keyword}" and keyword:
                blocks.pop()
            elif part.keyword in ("text", "output", "include", *_CLAUSES, *_WITHOUT_OUTPUT) or _is_assignment(part):
                clause.body.append(part)
                blocks += [(part.keyword, part)] if part.keyword in _CLAUSES else []
            else:
                line = line_at(self._text, part.span.start)
                raise CannotTell(f"Cascade does not follow this `{part.keyword}` tag outside dbt", line)
        if len(blocks) > 1:
            line = line_at(self._text, blocks[-1][1].span.start)
            raise CannotTell(f"its Jinja is not valid: `{blocks[-1][0]}` is never closed", line)
        return top.body


class _Run:
    def __init__(self, text: str, choices: ScriptChoices, values: Values) -> None:
        self._text, self._choices, self._values = text, choices, values
        self._names: dict[str, object] = {}
        self._steps = 0

    def pieces(self, parts: list[_Part]) -> Iterator[Piece]:
        for part in parts:
            self._step()
            if part.keyword == "text":
                yield part.code, PieceKind.TEXT, part.span
            elif part.keyword in ("output", "include"):
                yield self._output(part), PieceKind.OUTPUT, part.span
            elif part.keyword in ("if", "elif", "else"):
                yield "", PieceKind.OUTPUT, part.span
                taken = part.keyword == "else" or self._holds(part.code)
                yield from self.pieces(part.body if taken else [part.otherwise] if part.otherwise else [])
            else:
                yield "", PieceKind.OUTPUT, part.span
                if part.keyword == "for":
                    yield from self._loop(part)
                elif part.keyword == "set":
                    name, _, code = part.code.partition("=")
                    self._names[name.strip()] = self._value(expression_of(code), code)

    def _step(self) -> None:
        self._steps += 1
        if self._steps > limits.LOOP_STEPS:
            raise CannotTell(f"its Jinja takes more than the limit of {limits.LOOP_STEPS:,} steps")

    def _output(self, part: _Part) -> str:
        code = part.code if part.keyword == "output" else f"include {part.code}"
        value = self._value(expression_of(code), code)
        return str(value) if isinstance(value, str | int | float) else self._values.hole(code)

    def _holds(self, condition: str) -> bool:
        place = re.fullmatch(r"(not\s+)?(loop\.(?:first|last))", condition)
        return bool(place[1]) != self._names.get(place[2]) if place else self._choices.holds(condition)

    def _loop(self, part: _Part) -> Iterator[Piece]:
        """Over the items if they are known. Otherwise once, with a hole for the item."""
        targets, _, code = re.sub(r"\s+", " ", part.code).partition(" in ")
        if part.otherwise and not self._choices.holds(code):
            yield from self.pieces([part.otherwise])
            return
        items, names, outer = self._value(expression_of(code), code), re.findall(r"\w+", targets), self._names
        rows = [[item] for item in items] if isinstance(items, list) and len(names) == 1 else []
        rows = rows or [[self._values.hole(name) for name in names]]
        for index, row in enumerate(rows):
            self._step()
            place = {"loop.first": index == 0, "loop.last": index == len(rows) - 1}
            self._names = outer | dict(zip(names, row, strict=True)) | place
            yield from self.pieces(part.body)
        self._names = outer

    def _value(self, node: nodes.Expr | None, code: str) -> object:
        """A constant, a list of them, or text with holes. Whatever would have to be computed is a hole."""
        self._step()
        match node:
            case nodes.Const():
                return node.value
            case nodes.List() | nodes.Tuple():
                return [self._value(item, code) for item in node.items]
            case nodes.Concat():
                return self._joined("", [self._value(each, repr(each)) for each in node.nodes])
            case nodes.CondExpr():
                taken = node.expr1 if self._holds(_condition(node, code)) else node.expr2
                return self._value(taken, code) if taken else ""
            case nodes.Filter(name="join", args=[nodes.Const(value=str(gap))]):
                items = self._value(node.node, code)
                return self._joined(gap, items) if isinstance(items, list) else items
            case nodes.Filter(args=[]) if node.name in _CASES:
                value = self._value(node.node, code)
                return _CASES[node.name](value) if isinstance(value, str) and not self._has_hole(value) else value
            case nodes.Filter(name="default" | "d", args=[nodes.Const(value=default), *_]):
                return self._variable(name_in(node.node), default, code)
            case nodes.Or(right=nodes.Const(value=default)):
                return self._variable(name_in(node.left), default, code)
            case nodes.Call(args=[_, nodes.Const(value=default)]):
                return self._variable(name_in(node), default, code)
        return self._variable(name_in(node), None, code)

    def _variable(self, name: str, default: object, code: str) -> object:
        if not name or (name not in self._names and name.partition(".")[0] in self._names):
            return self._values.hole(code.strip())
        value = self._names[name] if name in self._names else self._values.given(name)
        return self._values.text(name, None if default is None else str(default)) if value is None else value

    def _has_hole(self, text: str) -> bool:
        return any(hole in text for hole in self._values.holes)

    @staticmethod
    def _joined(gap: str, items: list[object]) -> str:
        texts = [item if isinstance(item, str) else str(item) if isinstance(item, int) else "" for item in items]
        within_limit(sum(len(text) + len(gap) for text in texts))
        return gap.join(texts)


@lru_cache(maxsize=1024)
def expression_of(code: str) -> nodes.Expr | None:
    try:
        parser = Parser(_PARSING, code, state="variable")
        node = parser.parse_tuple()
    except TemplateSyntaxError:
        return None
    return node if parser.stream.eos else None


def name_in(node: nodes.Node | None) -> str:
    """`params.table` for that, for `params['table']` and for `params.get('table')`; empty for anything else."""
    match node:
        case nodes.Name():
            return node.name
        case nodes.Call(node=nodes.Name(name="var" | "env_var"), args=[nodes.Const(value=str(key)), *_]):
            return key
        case (
            nodes.Getattr(node=owner, attr=key)
            | nodes.Getitem(node=owner, arg=nodes.Const(value=str(key)))
            | nodes.Call(node=nodes.Getattr(node=owner, attr="get"), args=[nodes.Const(value=str(key)), *_])
        ):
            return f"{outer}.{key}" if (outer := name_in(owner)) else ""
    return ""


def _condition(node: nodes.CondExpr, code: str) -> str:
    """The test of `a if test else b` as an `if` tag would have it, so that both take the same branch."""
    written = re.findall(r"\bif\s+(.*?)\s*(?:\belse\b|$)", code, re.DOTALL)
    return written[0] if len(written) == 1 else repr(node.test)


def _is_array(code: str) -> bool:
    """Whether `{{…}}` is no tag. PostgreSQL writes `'{{1,2},{3,4}}'`, and Python's `format` doubles JSON's braces."""
    return isinstance(expression_of(code), nodes.Tuple | None)


def _is_assignment(part: _Part) -> bool:
    return part.keyword == "set" and re.match(r"\w+\s*=", part.code) is not None
