"""Renders one branch of a model or of a file of audits: Jinja first, then macros."""

import re
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import replace

from cascade_action.repair.frameworks.hidden_code import HiddenCode
from cascade_action.repair.frameworks.model import RenderState, output, text_in
from cascade_action.repair.placeholders.jinja import ScriptTemplate
from cascade_action.repair.placeholders.rendering import HOLE, Piece, Rendering, Values
from cascade_action.repair.sqlmesh.macros import MacroExpander, MacroScope
from cascade_action.repair.sqlmesh.project import MeshProject
from cascade_action.repair.sqlmesh.syntax import JINJA_BLOCK, Header, properties_in, sql_tokens, unquoted
from cascade_action.repair.sqlmesh.variables import TIMES, MacroValue
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.sql.text import line_at, words_of

JINJA_TAG = re.compile(r"\{[{%].*?(?:[%}]\}|\Z)", re.DOTALL)


class HeaderRenderer:
    """Renders the statements that follow one header, in order, as each may set variables for the next."""

    def __init__(self, path: str, header: Header, project: MeshProject, dialect: Dialect, state: RenderState) -> None:
        self._path, self._header, self._project, self._dialect, self._state = path, header, project, dialect, state
        self._tokens = header.tokens
        self._scope: MacroScope = ChainMap()
        self._this_model = ""
        self._choose_blueprint()

    def name(self) -> str:
        """The model's name, with the values of its variables."""
        return unquoted_name(text_in(self.pieces(self._header.properties.get("name", range(0)))))

    def set_this_model(self, name: str) -> None:
        self._this_model = name
        self._scope["this_model"] = MacroValue([output(name, self._span(self._header.part))])

    def set_parameters(self, arguments: Mapping[str, str]) -> None:
        """Gives an audit its arguments. They are written in a header, and so cannot be edited."""
        span = self._span(self._header.part[:1])
        for name, text in arguments.items():
            tokens = sql_tokens(text, self._dialect)
            listed = tokens.split(tokens.inside(0)) if tokens.is_group(tokens.whole, "[", "(") else []
            items = [MacroValue([output(tokens.written(each), span)]) for each in listed]
            if "@" not in text:
                self._scope[name] = MacroValue([output(text, span)], items or None)

    def pieces(self, part: range) -> list[Piece]:
        if not part:
            return []
        source = self._source(part)
        if "@" not in source.sql:
            return list(source.between(0, len(source.sql)))
        expander = MacroExpander(source, self._dialect, self._project, self._state, self._line)
        return expander.expanded(expander.tokens.whole, self._scope)

    def tested_cte(self, query: list[Piece], name: str) -> list[Piece]:
        """The query's WITH clause, and all columns of one of its CTEs; nothing if it has no such CTE."""
        rendering = Rendering.of(query)
        tokens = sql_tokens(rendering.sql, self._dialect)
        select = tokens.find(tokens.whole, "select")
        names = [tokens[index] for index in tokens.outermost(range(select or 0))]
        written = next((each for each in names if unquoted(each).lower() == name.lower()), None)
        if not (select and written):
            return []
        end = tokens.spans[select][0]
        return [*rendering.between(0, end), output(f"select * from {written}", rendering.origin(end, end + 1))]

    def dependency(self, part: range) -> list[Piece]:
        """An item of `depends_on` as a query, so that it follows a moved table."""
        span = self._span(part)
        pieces = self.pieces(part)
        if (text := self._tokens.written(part)).startswith("'"):
            pieces = [(text[1:-1], PieceKind.TEXT, span._replace(start=span.start + 1, end=span.end - 1))]
        return [output("select 1 from ", span._replace(end=span.start)), *pieces]

    def _choose_blueprint(self) -> None:
        tokens = self._tokens
        blueprints = [each for each in self._header.items("blueprints") if tokens.is_group(each, "(")]
        taken = (each for index, each in enumerate(blueprints[:-1]) if self._state.choices.holds(f"blueprint {index}"))
        for blueprint in [next(taken, blueprints[-1])] if blueprints else []:
            for key, value in properties_in(tokens, blueprint.start).items():
                if value:
                    self._scope[key] = MacroValue([output(text_in(self.pieces(value)), self._span(value))])

    def _source(self, part: range) -> Rendering:
        span, text = self._span(part), self._tokens.text
        block = JINJA_BLOCK.match(text, span.start)
        if block is None:
            return Rendering.of([(text[span.start : span.end], PieceKind.TEXT, span)])
        template = ScriptTemplate(self._path, re.sub(r"[^\n]", " ", text[: block.start(2)]) + block[2])
        state, own = self._state, {name: value.name for name, value in self._scope.items()}
        this_model = {"this_model": self._this_model}
        production = replace(state.values.production, vars=TIMES | self._project.variables | own | this_model)
        rendering = template.render(state.choices, Values(production, state.values.defaults, state.values.holes))
        for region in rendering.regions:
            for hole in HOLE.findall(rendering.sql, region.start, region.end):
                self._note_jinja(hole, region.span, block[2])
        start = len(rendering.sql) - len(rendering.sql.lstrip())
        return Rendering.of(rendering.between(start, len(rendering.sql.rstrip().removesuffix(";"))))

    def _note_jinja(self, hole: str, tag: Span, template: str) -> None:
        """What the tag gives may come from any `set` or `for` of the template, and from the macros that it calls."""
        code = self._tokens.text[tag.start : tag.end]
        statements = " ".join(each for each in JINJA_TAG.findall(template) if each.startswith("{%"))
        text = self._project.with_code_used(f"{code} {statements}")
        self._state.hidden.append(HiddenCode(" ".join(code.split())[:80], self._line(tag), text))
        if not words_of(code).isdisjoint(self._project.macros):
            self._state.harmless.add(hole)

    def _span(self, part: range) -> Span:
        return Span(self._path, *self._tokens.extent(part))

    def _line(self, span: Span) -> int:
        return line_at(self._tokens.text, span.start)


def unquoted_name(written: str) -> str:
    """`wh.raw.orders` for `'"wh"."raw"."orders"'`."""
    return re.sub(r"""["'`\[\]\s]""", "", written)
