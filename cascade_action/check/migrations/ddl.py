"""The schema changes that new or edited DDL makes: ALTER TABLE, renames of tables, DROP and CREATE."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token

from cascade_action.check.migrations.ddl_forms import procedure_as_ddl, standard_actions
from cascade_action.check.migrations.ddl_moves import Renaming, renamings
from cascade_action.check.migrations.namespace import Contents, Namespace
from cascade_action.detect import NOT_NULL, NULLABLE, retype
from cascade_action.model.change import Change, Kind, Retyping, TableChange
from cascade_action.model.schema import Column, Schema
from cascade_action.sql.dialects import dialect_for
from cascade_action.sql.syntax.tokens import statements_of, tokens_of

_ROLLBACK_FILE = re.compile(r"(^|[/._-])(down|undo|rollback)\.sql$|(^|/)(U\d[^/]*__[^/]*|revert/.*)$")
_ROLLBACK_PART = re.compile(r"^--\s*(\+goose down|\+migrate down|migrate:down)", re.IGNORECASE | re.MULTILINE)
_RELATION = r"(external |materialized |transient |foreign |online |ignore )*(table|view|schema|database)\b"
_OF_INTEREST = re.compile(rf"(alter|drop|create( or (replace|alter))?) {_RELATION}", re.IGNORECASE)
_UNJUDGED = re.compile(
    r"(begin )?(update|delete|truncate|merge|do|call|exec|execute|declare|rename|sp_rename|exchange|detach)\b",
    re.IGNORECASE,
)
_HARMLESS = re.compile(r"alter .* (owner to|row level security|validate constraint)\b", re.IGNORECASE)
_VERBS = (
    "add",
    "drop",
    "rename",
    "alter",
    "modify",
    "change",
    "set",
    "unset",
    "owner",
    "enable",
    "disable",
    "validate",
)
_BARE_COLUMN = re.compile(r"^(rename(?= \S+ to )|drop(?= (if exists )?\S+( cascade| restrict)?$))", re.IGNORECASE)
_NEW_TABLE_NAME = re.compile(r"rename (to |as )?\S+( \. \S+)*", re.IGNORECASE)
_NO_CHANGE = (exp.AddConstraint, exp.AlterSet, exp.AlterIndex, exp.AlterSortKey, exp.AlterDistStyle, exp.Cluster)


@dataclass(frozen=True)
class DdlStatement:
    pieces: tuple[str, ...]  # its tokens, as they are written
    line: int

    @property
    def words(self) -> str:
        """The statement without comments or layout."""
        return " ".join(self.pieces)


class DdlReader:
    """Takes files in the order that they run, and keeps each table's net change."""

    def __init__(self, dialect: str, columns_of: Callable[[str], Schema | None], models: Collection[str] = ()) -> None:
        """`models` are the tables whose queries are compared as models, and so are passed over here."""
        self._dialect = dialect
        self._columns_of = columns_of
        self._tables = Namespace(self._before, dialect)
        self._declared: dict[str, Schema] = {}  # by a CREATE TABLE that the change replaces
        self._models = set(models)
        self._gaps: list[str] = []

    @property
    def changes(self) -> list[tuple[str, TableChange]]:
        """Each with the first file that changes the table."""
        return [(path, table) for path, table in self._tables.changes() if table.table not in self._models]

    @property
    def gaps(self) -> list[str]:
        return [*self._gaps, *self._tables.gaps(but_for=self._models)]

    def read(self, path: str, before: str, after: str) -> None:
        if _ROLLBACK_FILE.search(path):
            return
        try:
            old, new = _statements(before, self._dialect), _statements(after, self._dialect)
        except SqlglotError:
            self._gaps.append(f"{path} cannot be read as {self._dialect} SQL")
            return
        for statement in _only_in(old, new):
            tree = self._parse(statement)
            if isinstance(tree, exp.Create) and (columns := self._columns(tree)):
                self._declared[_name(tree.this.this)] = columns
        for statement in _only_in(new, old):
            renaming = procedure_as_ddl(statement.words)
            if renaming and self._apply(path, replace(statement, pieces=(renaming,))):
                continue
            if self._move(path, statement):
                continue
            if _UNJUDGED.match(statement.words):
                self._gaps.append(f"{path}:{statement.line} changes data or runs a program, which Cascade cannot judge")
            elif _OF_INTEREST.match(statement.words) and not all(
                self._apply(path, each) for each in _one_action_each(statement, self._dialect)
            ):
                self._gaps.append(f"{path}:{statement.line} is DDL whose effect Cascade cannot tell")

    def _apply(self, path: str, statement: DdlStatement) -> bool:
        """Whether the statement was understood."""
        if _HARMLESS.match(statement.words) or self._move(path, statement):
            return True
        tree = self._parse(statement)
        if isinstance(tree, exp.Alter):
            steps = [self._action(_name(tree.this), action) for action in tree.actions]
            for step in filter(None, steps):
                self._tables.alter(path, _name(tree.this), step)
            return None not in steps
        if isinstance(tree, exp.Drop) and tree.kind in ("TABLE", "VIEW"):
            for table in tree.find_all(exp.Table):
                self._tables.drop(path, _name(table))
            return True
        return isinstance(tree, exp.Create) and self._create(path, tree)

    def _create(self, path: str, tree: exp.Create) -> bool:
        if tree.kind not in ("TABLE", "VIEW"):
            return True
        name, columns = _name(tree.this.find(exp.Table)), self._columns(tree)
        is_replaced = self._before(name) and self._tables.get(name) and name not in self._models
        if is_replaced and not columns:
            return False  # its rows may be others, which only the query that it replaces would tell
        self._tables.create(path, name, Contents(columns) if columns else self._copy(tree))
        return True

    def _copy(self, tree: exp.Create) -> Contents:
        """What is made LIKE another table, or by a query that only selects columns of one."""
        model = tree.find(exp.LikeProperty, exp.Clone)
        query = tree.expression.unnest() if tree.expression else None
        is_plain = isinstance(query, exp.Select) and {*filter(query.args.get, query.args)} == {"expressions", "from_"}
        table = model.this if model else query.args["from_"].this if query and is_plain else None
        source = self._tables.get(_name(table)) if isinstance(table, exp.Table) else None
        if source is None or (isinstance(tree.this, exp.Schema) and len(tree.this.expressions) > bool(model)):
            return Contents(None)
        selected = query.expressions if query and not model else [exp.Star()]
        if (
            len(selected) == 1
            and selected[0].is_star
            and not any(part for star in selected[0].find_all(exp.Star) for part in star.args.values())
        ):
            return replace(source, is_copy=True)
        if not all(isinstance(each.unalias(), exp.Column) and not each.is_star for each in selected):
            return Contents(None)
        types = {column.name.lower(): column.type for column in source.columns or ()}
        return Contents(
            tuple(Column(each.output_name, types.get(each.unalias().name.lower(), "")) for each in selected)
        )

    def _move(self, path: str, statement: DdlStatement) -> bool:
        """Whether it is a statement that gives tables other names."""
        found = renamings(statement.words, dialect_for(self._dialect))
        if not all(map(self._is_of_table, found)):
            return False
        for each in found:
            if each.is_swap:
                self._tables.swap(path, each.old, each.new.lower())
            else:
                self._tables.move(path, each.old, each.new)
            self._gaps += [f"{path}:{statement.line} {each.doubt}"] if each.doubt else []
        return bool(found)

    def _is_of_table(self, renaming: Renaming) -> bool:
        name = renaming.old
        return not renaming.may_be_column or self._tables.has_touched(name) or bool(self._before(name))

    def _action(self, table: str, action: exp.Expr) -> list[Change] | None:
        if isinstance(action, exp.RenameColumn):
            old = _name(action.this)
            new = old[: old.rfind(".") + 1] + action.args["to"].name
            return [Change(Kind.RENAME, old, new, evidence=("ALTER TABLE renames it",))]
        if isinstance(action, exp.Drop):
            return [Change(Kind.DROP, name) for name in _dropped_columns(action)]
        if isinstance(action, exp.ColumnDef | exp.Schema):
            added = map(self._column, action.find_all(exp.ColumnDef))
            return [Change(Kind.ADD, column.name, type=column.type) for column in added]
        if isinstance(action, exp.AlterColumn):
            return list(self._alteration(table, action))
        return [] if isinstance(action, _NO_CHANGE) else None

    def _alteration(self, table: str, action: exp.AlterColumn) -> Iterator[Change]:
        if kind := action.args.get("dtype"):
            current = contents.columns if (contents := self._tables.get(table)) else None
            was = next((column.type for column in current or () if column.name.lower() == action.name.lower()), "")
            now = kind.sql(self._dialect)
            unknown = Change(Kind.RETYPE, action.name, now, retyping=Retyping.UNKNOWN)
            yield from retype(action.name, was, now, platform=self._dialect) if was else [unknown]
        if (nullable := action.args.get("allow_null")) is not None:
            yield Change(Kind.NULLABILITY, action.name, NULLABLE if nullable else NOT_NULL)

    def _before(self, name: str) -> Schema | None:
        return self._declared.get(name) or self._columns_of(name)

    def _columns(self, tree: exp.Create) -> Schema:
        listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
        return tuple(self._column(each) for each in listed if isinstance(each, exp.ColumnDef))

    def _column(self, definition: exp.ColumnDef) -> Column:
        return Column(definition.name, definition.kind.sql(self._dialect) if definition.kind else "")

    def _parse(self, statement: DdlStatement) -> exp.Expr | None:
        if not _OF_INTEREST.match(statement.words):
            return None
        try:
            return sqlglot.parse_one(statement.words, read=self._dialect)
        except (SqlglotError, RecursionError):
            return None


def _statements(text: str, dialect: str) -> list[DdlStatement]:
    """The statements before any rollback part, unparsed, so that one that sqlglot does not know hides no other."""
    text = _ROLLBACK_PART.split(text)[0]
    return [DdlStatement(_pieces(text, run, dialect), run[0].line) for run in statements_of(text, dialect_for(dialect))]


def _pieces(text: str, run: list[Token], dialect: str) -> tuple[str, ...]:
    """sqlglot makes one token of all that follows a word such as RENAME, so that is read again."""
    if len(run) == 2 and run[0].text.lower() in ("rename", "exchange"):
        rest = text[run[0].end + 1 : run[1].end + 1]
        return run[0].text, *(rest[token.start : token.end + 1] for token in tokens_of(rest, dialect_for(dialect)))
    return tuple(text[token.start : token.end + 1] for token in run)


def _one_action_each(statement: DdlStatement, dialect: str) -> Iterator[DdlStatement]:
    """An ALTER as one statement for each action, with COLUMN spelled out: sqlglot misreads some shorter forms."""
    pieces = statement.pieces
    start = next((n for n in range(3, len(pieces)) if pieces[n].lower() in _VERBS and pieces[n - 1] != "."), None)
    if pieces[0].lower() != "alter" or start is None:
        yield statement
        return
    actions: list[list[str]] = [[]]
    depth = 0
    for piece in pieces[start:]:
        depth += (piece in ("(", "<")) - (piece in (")", ">"))
        if piece == "," and not depth:
            actions.append([])
        else:
            actions[-1].append(piece)
    verb = ""
    # The other actions name the table as it was.
    for action in sorted(filter(None, actions), key=lambda each: bool(_NEW_TABLE_NAME.fullmatch(" ".join(each)))):
        verb = action.pop(0) if action[0].lower() in _VERBS else verb  # as in `drop column a, b`
        for text in standard_actions(" ".join([verb, *action]), dialect):
            yield DdlStatement((*pieces[:start], _BARE_COLUMN.sub(r"\1 column", text)), statement.line)


def _only_in(statements: list[DdlStatement], others: list[DdlStatement]) -> Iterator[DdlStatement]:
    seen = Counter(statement.words for statement in others)
    for statement in statements:
        seen[statement.words] -= 1
        if seen[statement.words] < 0:
            yield statement


def _dropped_columns(action: exp.Drop) -> list[str]:
    if action.kind not in ("COLUMN", "COLUMNS"):
        return []
    nodes = action.walk(prune=lambda node: isinstance(node, exp.Column))
    return [_name(node) for node in nodes if isinstance(node, exp.Column | exp.Identifier)]


def _name(node: exp.Expr) -> str:
    if isinstance(node, exp.Table):
        return ".".join(part.name for part in node.parts).lower()
    return ".".join(part.name for part in node.parts) if isinstance(node, exp.Column) else node.name
