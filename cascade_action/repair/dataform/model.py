"""A `.sqlx` file as the engine sees it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cascade_action.repair.dataform.actions import DECLARATION, PARTS, DataformAction, DataformProject, with_older_keys
from cascade_action.repair.dataform.blocks import JsBlock
from cascade_action.repair.dataform.javascript import JsReader
from cascade_action.repair.dataform.rules import SqlxRules
from cascade_action.repair.dataform.syntax import SqlxFile, SqlxStatement, sqlx_of
from cascade_action.repair.dataform.values import JsScope, JsValue, Lazy, NotText, as_text, same
from cascade_action.repair.frameworks.model import FrameworkModel, RenderState, Statements
from cascade_action.repair.placeholders.context import code_only
from cascade_action.repair.placeholders.rendering import Piece, Rendering, Replacement
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table, is_known
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.sql.text import Overlay, has_quoted, lowered
from cascade_action.util.lazy import cached_property

_SIDE_BLOCKS = ("pre_operations", "post_operations")
_SETS_VARIABLE = re.compile(r"(?:\A|(?<=;))\s*+(?:declare\s[^;(]*?\bdefault|set\s+\w+\s*=)(?=\s*\()", re.IGNORECASE)


class SqlxModel(FrameworkModel):
    def __init__(self, path: str, workflow: DataformProject) -> None:
        super().__init__(workflow.files, path, workflow.target)
        self.workflow = workflow
        self.rules = SqlxRules(self)

    def render(self, overlay: Overlay, state: RenderState) -> Statements:
        text, file, action = self.text(overlay), self.file(overlay), self.workflow.action_in(self.path)
        if action.type in (DECLARATION, "test"):
            return Statements([], [])
        reader = JsReader(self.path, state)
        scope = self.workflow.settings.scope(self.path, reader, state.values)
        scope = scope.with_names(self._context(action, reader, state), {})
        for tokens in file.code["js"]:
            scope = reader.declaring(JsBlock(tokens, tokens.inside(0)), scope)
        side = [each for block in _SIDE_BLOCKS for each in file.statements.get(block, ())]
        rendered = partial(self._statement, text, reader, scope)
        return Statements(list(map(rendered, side)), list(map(rendered, file.statements[""])))

    def file(self, overlay: Overlay) -> SqlxFile:
        return sqlx_of(overlay[self.path]) if self.path in overlay else self.workflow.parsed(self.path)

    @cached_property
    def action(self) -> DataformAction | None:
        """What its config says; None if the file cannot be read, which rendering it reports."""
        with suppress(CannotTell):
            return self.workflow.action_in(self.path)
        return None

    @property
    def relation(self) -> str:
        is_table = self.action and self.action.builds_table and is_known(self.table.name.table)
        return self.table.name.dotted if is_table else ""

    @property
    def unique_id(self) -> str:
        return f"model.dataform.{self.relation}" if self.relation else f"file.dataform.{self.path}"

    @property
    def table(self) -> Table:
        return self.action.table if self.action else Table(Name("", "", f"{UNKNOWN}model"), self.key)

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        created = super().built_tables(branch)
        if self.action and self.action.type == "operations":
            return {parts: self.table if each.name == self.table.name else each for parts, each in created.items()}
        return {(): self.table} if self.relation else {}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        name = self.workflow.name_in_ref(diff.name.table)
        return has_quoted(lowered(self.files[self.path]), [name]) or super().may_read(diff, is_changed, problem)

    def _statement(self, text: str, reader: JsReader, scope: JsScope, statement: SqlxStatement) -> list[Piece]:
        def pieces() -> Iterator[Piece]:
            for part in statement:
                if isinstance(part, range):
                    yield text[part.start : part.stop], PieceKind.TEXT, Span(self.path, part.start, part.stop)
                else:
                    yield from reader.placeholder(part, 0, scope)

        rendering = Rendering.of(each for each in pieces() if each[0])
        code = code_only(rendering.sql, self.target.dialect)
        # The query of `declare checkpoint default (select …)` is bound like any other.
        rendering = rendering.replaced([Replacement(*each.span(), "select") for each in _SETS_VARIABLE.finditer(code)])
        return list(rendering.between(0, len(rendering.sql))) if code.strip() else []

    def _context(self, action: DataformAction, reader: JsReader, state: RenderState) -> dict[str, Lazy]:
        """The functions that Dataform gives to a file."""
        dialect = self.target.dialect

        def written(table: Table, spelling: str = "") -> JsValue:
            name = table.names[-1]._replace(table=table.names[-1].table + "_*" * table.is_shards)
            state.tables[Name.of(*name)] = state.tables[name] = table
            name = name._replace(table=spelling) if spelling.lower() == name.table else name
            return reader.text(
                ".".join(
                    dialect.quoted(part) if dialect.needs_quotes(dialect.stored(part.lower())) else part
                    for part in name
                )
            )

        def ref(given: Sequence[JsValue]) -> JsValue:
            parts = _parts_of(given)
            name = Name.of(*parts)
            found = self.workflow.resolved(name)
            label = f'ref("{name.table}"), whose definition Cascade cannot find,'
            guess = Name(name.database or self.target.database, name.schema or UNKNOWN_VALUE, name.table)
            return written(found.table if found else Table(guess, is_guess=not name.schema, label=label), parts[-1])

        own = replace(action.table, is_earlier_build=True)
        functions: dict[str, JsValue] = {"ref": ref, "resolve": ref, "self": lambda _: written(own)}
        functions |= {key: partial(_part, reader, part) for key, part in zip(PARTS, own.name, strict=True)}
        names: dict[str, Lazy] = {name: partial(same, function) for name, function in functions.items()}
        return names | {"ctx": partial(same, names)}


def _part(reader: JsReader, part: str, _: Sequence[JsValue]) -> JsValue:
    return reader.text(part)


def _parts_of(given: Sequence[JsValue]) -> list[str]:
    """From `ref("raw", "orders")`, `ref(["raw", "orders"])` or `ref({schema: "raw", name: "orders"})`."""
    first = given[0] if given else []
    if isinstance(first, Mapping):
        entries = with_older_keys(first)
        parts = [str(as_text(entries[key]())) if key in entries else "" for key in PARTS]
    else:
        parts = [str(as_text(each)) for each in (first if isinstance(first, list) else given)]
    if not (parts and parts[-1]):
        raise NotText
    return parts
