"""A SQL file of SQLMesh as the engine sees it: one model, or any number of audits."""

import posixpath
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from cascade_action.config.dialect_names import dialect_of
from cascade_action.repair.frameworks.model import FrameworkModel, RenderState, Statements, text_in
from cascade_action.repair.placeholders.jinja import ScriptChoices
from cascade_action.repair.placeholders.rendering import Values
from cascade_action.repair.sqlmesh.cast_names import with_cast_names
from cascade_action.repair.sqlmesh.project import MeshProject
from cascade_action.repair.sqlmesh.rendering import HeaderRenderer
from cascade_action.repair.sqlmesh.rules import Checks, MeshRules
from cascade_action.repair.sqlmesh.syntax import Header, headers_in, properties_in, unquoted
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN, Name, Table, is_known
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import Overlay, line_at
from cascade_action.util.lazy import cached_property

_AUDITED_MODEL = f"{UNKNOWN}audited_model"
_DEPENDS_ON_DIALECT = re.compile(r'["`[\\]')


class MeshModel(FrameworkModel):
    def __init__(
        self,
        files: Mapping[str, bytes],
        path: str,
        target: Target,
        project: MeshProject,
        checks_of: Callable[["MeshModel"], Checks],
        arguments_of: Callable[[str], list[dict[str, str]]],
        is_audit: bool,
    ) -> None:
        super().__init__(files, path, target)
        self.project = project
        self.is_audit = is_audit
        self.rules = MeshRules(self)
        self._checks_of, self._arguments_of = checks_of, arguments_of

    def render(self, overlay: Overlay, state: RenderState) -> Statements:
        found = Statements([], [])
        if self.seed_path:
            raise CannotTell("it is a seed")
        for header, arguments in ((each, given) for each in self.headers_of(overlay) for given in self._uses(each)):
            self._check_dialect(header)
            renderer, query = HeaderRenderer(self.path, header, self.project, self.target.dialect, state), header.query
            name = _AUDITED_MODEL if header.is_audit else self._name_in(renderer)
            renderer.set_this_model(name)
            renderer.set_parameters(arguments)
            state.tables[Name.of(name)] = Table(self.target.completed(Name.of(name)), is_earlier_build=True)
            if not header.is_audit and self.table.name == state.tables[Name.of(name)].name:
                state.tables[Name.of(name)] = replace(self.table, is_earlier_build=True)
            found.side.extend(map(renderer.dependency, header.items("depends_on")))
            for statement in header.statements:
                pieces = with_cast_names(renderer.pieces(statement), self.target.dialect)
                is_own = statement == query and not header.is_audit
                (found.own if statement == query else found.side).append(pieces if text_in(pieces).strip() else [])
                found.side.extend(renderer.tested_cte(pieces, cte) for cte in (self.checks.ctes if is_own else ()))
        if self.is_audit:  # a parameter that no model gives can name no column
            state.harmless.update(hole for hole, name in state.values.holes.items() if name.isidentifier())
        return found

    @property
    def relation(self) -> str:
        return self.table.name.dotted if is_known(self.table.name.table) and not self.is_audit else ""

    @property
    def unique_id(self) -> str:
        return f"model.sqlmesh.{self.relation}" if self.relation else f"file.sqlmesh.{self.path}"

    @cached_property
    def table(self) -> Table:
        """The table that it builds. The name is unknown for audits, blueprints, and a file that cannot be read."""
        with suppress(CannotTell, RecursionError):
            for header in (each for each in self.headers[:1] if not (each.is_audit or each.items("blueprints"))):
                state = RenderState(ScriptChoices(frozenset()), Values(self.target.production))
                name = self._name_in(HeaderRenderer(self.path, header, self.project, self.target.dialect, state))
                return Table(self.target.completed(Name.of(name)), self.key)
        return Table(Name("", "", f"{UNKNOWN}model"), self.key)

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        return {(): self.table} if self.relation else {}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        return not self.seed_path and super().may_read(diff, is_changed, problem)

    @cached_property
    def checks(self) -> Checks:
        return self._checks_of(self)

    @cached_property
    def headers(self) -> list[Header]:
        """Its MODEL or AUDIT headers; none if the file cannot be decoded, which rendering it reports."""
        with suppress(CannotTell):
            return headers_in(self.text({}), self.target.dialect)
        return []

    def headers_of(self, overlay: Overlay) -> list[Header]:
        text = self.text(overlay)
        return headers_in(text, self.target.dialect) if self.path in overlay else self.headers

    @cached_property
    def seed_path(self) -> str:
        """The path of its CSV file; empty unless it is a seed."""
        for header in (each for each in self.headers if each.kind == "SEED"):
            value = properties_in(header.tokens, header.properties["kind"].start + 1).get("path", range(0))
            path = unquoted(header.tokens.written(value))
            folder = self.project.root if path.startswith("$root/") else posixpath.dirname(self.path)
            return posixpath.normpath(posixpath.join(folder, path.removeprefix("$root/")))
        return ""

    def _uses(self, header: Header) -> list[dict[str, str]]:
        """An audit is rendered once with the arguments of each model that uses it."""
        if not header.is_audit:
            return [{}]
        defaults = header.arguments(header.properties.get("defaults", range(0)).start)
        return [defaults | each for each in self._arguments_of(unquoted(header.written("name")).lower()) or [{}]]

    def _name_in(self, renderer: HeaderRenderer) -> str:
        """With `infer_names`, it is the file's path below `models`."""
        folders = PurePosixPath(self.path.removeprefix(self.project.root)).with_suffix("").parts[1:]
        return renderer.name() or ".".join(folders[-3:])

    def other_dialect(self, header: Header) -> str:
        """The dialect from which SQLMesh translates it; empty if it is written for the warehouse."""
        written = (unquoted(header.written("dialect")) or self.project.default("dialect")).partition(",")[0].strip()
        own = dialect_of(written)
        return "" if own and dialect_for(own).grammar == self.target.dialect.grammar else written

    def _check_dialect(self, header: Header) -> None:
        """`"x"` may be a name in one dialect and a string in another."""
        written, read_as, tokens = self.other_dialect(header), self.target.dialect, header.tokens
        for index in (index for statement in header.statements if written for index in statement):
            if _DEPENDS_ON_DIALECT.search(tokens[index]):
                reason = f"it is written for {written}, whose quotes may mean something else than in {read_as.name}"
                raise CannotTell(reason, line_at(tokens.text, tokens.spans[index][0]))
