"""The schema changes that migrations make: their SQL, and the operations that other tools' files stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Protocol

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.check.migrations import ddl_kinds as kinds
from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.ddl_actions import changes_of, column_of, name_of
from cascade_action.check.migrations.ddl_forms import procedure_as_ddl
from cascade_action.check.migrations.ddl_moves import Renaming, renamings
from cascade_action.check.migrations.namespace import Contents, Namespace
from cascade_action.check.migrations.statements import DdlStatement, one_action_each, statements_in
from cascade_action.model.change import TableChange
from cascade_action.model.schema import Column, Schema
from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.execution.query import matching_name

_CANNOT_TELL = "is DDL whose effect Cascade cannot tell"


class EarlierTables(Protocol):
    """The database before the migrations. Names are dotted and in lower case."""

    def columns(self, name: str) -> Schema | None: ...

    def identity(self, name: str) -> str:
        """The same for all names of one table, such as `orders` and `public.orders`."""

    def may_exist(self, name: str) -> bool: ...


class DdlReader:
    """Takes files in the order that they run, and keeps each table's net change."""

    def __init__(self, dialect: str, earlier: EarlierTables, models: Mapping[str, str] = {}) -> None:
        """`models` has the file of each table that is compared as a model, whose CREATE and DROP do not count."""
        self._dialect, self._earlier, self._models = dialect, earlier, models
        self._tables = Namespace(self._before, dialect)
        self._declared: dict[str, Schema] = {}  # by a CREATE TABLE that the change replaces
        self._declared_in: dict[str, str] = {}
        self._names: dict[str, str] = {}  # by identity, the first name that a table was given
        self._gaps: list[str] = []
        self._path = self._schema = ""  # of the file that is being read

    @property
    def changes(self) -> list[tuple[str, TableChange]]:
        """Each with the first file that changes the table."""
        return list(self._tables.changes())

    @property
    def gaps(self) -> list[str]:
        undeclared = (name for name in self._declared if not self._tables.has_touched(name))
        lost = [
            f"{self._declared_in[name]} no longer creates {name}" for name in undeclared if self._earlier.columns(name)
        ]
        return list(dict.fromkeys([*self._gaps, *self._tables.gaps(), *lost]))

    def has_altered(self, table: str, column: str) -> bool:
        """Whether a migration names the column in a change, or has taken the table from its name."""
        return self._tables.has_altered(self._key(table), column)

    def read(self, path: str, before: str, after: str) -> None:
        """Runs the statements that a file of SQL gains."""
        self._path, self._schema = path, ""
        try:
            old, new = statements_in(before, self._dialect), statements_in(after, self._dialect)
        except SqlglotError:
            self._gaps.append(f"{path} cannot be read as {self._dialect} SQL")
            return
        for statement in ops.only_in(old, new):
            tree = self._parse(statement)
            columns = self._columns(tree) if isinstance(tree, exp.Create) else ()
            if tree and columns and not self._is_own_model(name := self._key(tree.this.this)):
                self._declared[name], self._declared_in[name] = columns, path
        gained = {id(statement) for statement in ops.only_in(new, old)}
        for statement in new:
            if id(statement) in gained or kinds.session_schema(statement.words) is not None:
                self._run(statement)

    def apply(self, path: str, operations: Iterable[ops.Operation]) -> None:
        self._path, self._schema = path, ""
        for operation in operations:
            match operation:
                case ops.CreateTable(_, table, columns):
                    self._tables.create_unless_there(path, self._key(table), Contents(columns, is_empty=True))
                case ops.DropTable(_, table):
                    self._tables.drop(path, self._key(table))
                case ops.RenameTable(_, table, to):
                    self._tables.move(path, self._key(table), self._key(to), to)
                case ops.AlterColumn(_, table, change):
                    self._tables.alter(path, self._key(table), [change])
                case ops.RunSql(line, sql, is_certain=True):
                    self._run_text(line, sql)
                case ops.RunSql():
                    self._try(operation)
                case ops.Unjudged(line, reason):
                    self._note(line, reason)

    def _try(self, operation: ops.RunSql) -> None:
        """SQL that may not run is applied only if it can break nothing."""
        trial = DdlReader(self._dialect, self._earlier)
        trial.apply(self._path, [replace(operation, is_certain=True)])
        if any(change.breaking for _, table in trial.changes for change in table.changes):
            self._note(operation.line, ops.UNDER_A_CONDITION)
        else:
            self._run_text(operation.line, operation.sql)

    def _run_text(self, line: int, sql: str) -> None:
        try:
            statements = statements_in(sql, self._dialect)
        except SqlglotError:
            self._note(line, f"cannot be read as {self._dialect} SQL")
            return
        for statement in statements:
            self._run(replace(statement, line=line))

    def _run(self, statement: DdlStatement) -> None:
        words, renaming = statement.words, procedure_as_ddl(statement.words)
        if (schema := kinds.session_schema(words)) is not None:
            self._schema = schema
        elif (renaming and self._apply(replace(statement, pieces=(renaming,)))) or self._move(statement):
            return
        elif kinds.runs_a_program(words):
            if not self._only_fills_what_is_new(statement):
                self._note(statement.line, ops.RUNS_A_PROGRAM)
        elif kinds.is_of_relation(words):
            if [each for each in one_action_each(statement, self._dialect) if not self._apply(each)]:
                self._note(statement.line, _CANNOT_TELL)
        elif kinds.hides_ddl(words):
            self._note(statement.line, _CANNOT_TELL)
        if filled := kinds.filled_table(words):
            self._tables.fill(self._key(filled))

    def _note(self, line: int, reason: str) -> None:
        self._gaps.append(f"{self._path}:{line} {reason}")

    def _apply(self, statement: DdlStatement) -> bool:
        """Whether the statement was understood."""
        if kinds.changes_no_column(statement.action) or self._move(statement):
            return True
        tree = self._parse(statement)
        if isinstance(tree, exp.Alter):
            steps = [changes_of(action, self._dialect) for action in tree.actions]
            for step in filter(None, steps):
                self._tables.alter(self._path, self._key(tree.this), step)
            return None not in steps
        if isinstance(tree, exp.Drop) and tree.kind in ("TABLE", "VIEW"):
            for name in map(self._key, tree.find_all(exp.Table)):
                may_be_there = self._tables.has_touched(name) or self._earlier.may_exist(name)
                if not self._is_own_model(name) and (may_be_there or not tree.args.get("exists")):
                    self._tables.drop(self._path, name, cascades=bool(tree.args.get("cascade")))
            return True
        if isinstance(tree, exp.Create):
            return self._create(tree)
        return kinds.makes_new_relation(statement.words) or kinds.only_adds(statement.action)

    def _create(self, tree: exp.Create) -> bool:
        if tree.kind not in ("TABLE", "VIEW") or self._is_own_model(name := self._key(tree.this.find(exp.Table))):
            return True
        columns = self._columns(tree)
        contents = Contents(columns, is_empty=not tree.expression) if columns else self._copy(tree)
        if not tree.args.get("replace") and name not in self._declared:
            self._tables.create_unless_there(self._path, name, contents)
        elif columns or not (self._before(name) and self._tables.get(name)):
            self._tables.create(self._path, name, contents)
        else:
            return False  # its rows may be others, which only the query that it replaces would tell
        return True

    def _copy(self, tree: exp.Create) -> Contents:
        """What is made LIKE another table, or by a query that only selects columns of one."""
        model = tree.find(exp.LikeProperty, exp.Clone)
        query = tree.expression.unnest() if tree.expression else None
        is_plain = isinstance(query, exp.Select) and {*filter(query.args.get, query.args)} == {"expressions", "from_"}
        table = model.this if model else query.args["from_"].this if query and is_plain else None
        source = self._tables.get(self._key(table)) if isinstance(table, exp.Table) else None
        if source is None or (isinstance(tree.this, exp.Schema) and len(tree.this.expressions) > bool(model)):
            return Contents(None)
        selected = query.expressions if query and not model else [exp.Star()]
        if (
            len(selected) == 1
            and selected[0].is_star
            and not any(part for star in selected[0].find_all(exp.Star) for part in star.args.values())
        ):
            return replace(source, is_copy=True, is_empty=source.is_empty or isinstance(model, exp.LikeProperty))
        if not all(isinstance(each.unalias(), exp.Column) and not each.is_star for each in selected):
            return Contents(None)
        types = {column.name.lower(): column.type for column in source.columns or ()}
        return Contents(
            tuple(Column(each.output_name, types.get(each.unalias().name.lower(), "")) for each in selected)
        )

    def _only_fills_what_is_new(self, statement: DdlStatement) -> bool:
        """Whether it writes only to columns or a table that these migrations add, which nothing can be reading yet."""
        tree = self._tree(statement) if statement.pieces[0].lower() in ("update", "insert") else None
        if isinstance(tree, exp.Insert) and (target := tree.this.find(exp.Table)):
            return self._tables.is_new(self._key(target), "")
        if not (isinstance(tree, exp.Update) and isinstance(tree.this, exp.Table)) or tree.this.args.get("joins"):
            return False
        targets = [each.this for each in tree.expressions]
        table = self._key(tree.this)
        return all(isinstance(each, exp.Column) and self._tables.is_new(table, each.name) for each in targets)

    def _move(self, statement: DdlStatement) -> bool:
        """Whether it is a statement that gives tables other names."""
        found = renamings(statement.words, dialect_for(self._dialect))
        if not all(map(self._is_of_table, found)):
            return False
        for each in found:
            if each.is_swap:
                self._tables.swap(self._path, self._key(each.old), self._key(each.new))
            else:
                self._tables.move(self._path, self._key(each.old), self._key(each.new), each.new)
            if each.doubt:
                self._note(statement.line, each.doubt)
        return bool(found)

    def _is_of_table(self, renaming: Renaming) -> bool:
        name = self._key(renaming.old)
        return not renaming.may_be_column or self._tables.has_touched(name) or bool(self._before(name))

    def _is_own_model(self, name: str) -> bool:
        return matching_name(name, [table for table, path in self._models.items() if path == self._path]) is not None

    def _key(self, table: exp.Expr | str) -> str:
        name = (table if isinstance(table, str) else name_of(table)).lower()
        name = name if "." in name else ops.qualified(self._schema, name)
        return self._names.setdefault(self._earlier.identity(name), name)

    def _before(self, name: str) -> Schema | None:
        return self._declared.get(name) or self._earlier.columns(name)

    def _columns(self, tree: exp.Create) -> Schema:
        listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
        return tuple(column_of(each, self._dialect) for each in listed if isinstance(each, exp.ColumnDef))

    def _parse(self, statement: DdlStatement) -> exp.Expr | None:
        return self._tree(statement) if kinds.is_of_relation(statement.words) else None

    def _tree(self, statement: DdlStatement) -> exp.Expr | None:
        try:
            return sqlglot.parse_one(statement.words, read=self._dialect)
        except (SqlglotError, RecursionError):
            return None
