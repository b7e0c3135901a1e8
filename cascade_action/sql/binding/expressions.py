"""Gives an expression its meaning: its tree, with each column replaced by what that column holds."""

import re
from collections.abc import Callable

from sqlglot import exp

from cascade_action.model.change import Overlap
from cascade_action.model.patch import Role
from cascade_action.sql.binding.base_tables import note_unlisted
from cascade_action.sql.binding.lookup import Lookup
from cascade_action.sql.binding.scope import ExpressionSite, Visible, known
from cascade_action.sql.binding.values import (
    Field,
    Meaning,
    Origin,
    Relation,
    Value,
    contents,
    meaning,
    named_contents,
    reads_of,
)
from cascade_action.sql.names import UNKNOWN

OPAQUE_CALL = f"{UNKNOWN}call"  # what a template renders for a call whose code is not at hand

# A bare column among their arguments gives its name to a part of the result, as it does to a struct's field.
_KEEP_NAMES = ("xmlforest", "xmlattributes", "xmlcolattval", "struct_pack", "struct_insert", "union_value", "alias")
_OF_WHOLE_ROWS = ("to_json", "to_jsonb", "row_to_json")

BindQuery = Callable[[exp.Expr, ExpressionSite], Relation]


def unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def star_of(node: exp.Expr) -> exp.Star | None:
    """The star of `*`, `t.*` or `a.b.*`."""
    inner = node.expression if isinstance(node, exp.Dot) else node.this if isinstance(node, exp.Column) else node
    return inner if isinstance(inner, exp.Star) else None


def last_name(node: exp.Expr) -> exp.Identifier | None:
    """The name that ends a column or a struct's field, which is what an output is called without an alias."""
    node = unwrapped(node)
    name = node.expression if isinstance(node, exp.Dot) else node.this if isinstance(node, exp.Column) else None
    return name if isinstance(name, exp.Identifier) else None


def is_exploded(node: exp.Expr) -> bool:
    """Whether it gives a row for each element of one array or map, and leaves the element in one piece."""
    return isinstance(node, exp.Explode) and not node.expressions and not isinstance(node.this, exp.Kwarg)


def shows_names(subquery: exp.Expr) -> bool:
    """Whether a subquery in an expression is more than its values: a struct, or the input of a table function."""
    holder = subquery.find_ancestor(exp.Table, exp.TableFromRows, exp.Select)
    is_document = bool(subquery.args.get("for_"))  # T-SQL's FOR JSON and FOR XML
    return is_document or subquery.args.get("kind") == "STRUCT" or isinstance(holder, exp.Table | exp.TableFromRows)


class Expressions:
    def __init__(self, lookup: Lookup, bind_query: BindQuery, exact: bool) -> None:
        self._lookup = lookup
        self._notes = lookup.notes
        self._bind_query = bind_query
        self._exact = exact

    def field(self, node: exp.Expr, place: ExpressionSite) -> Field:
        """A column keeps its name and its origin; any other expression has neither."""
        node = unwrapped(node)
        if field := self._path(node, place):
            role = place.role if field.value.carries else place.at_least(Role.COMPUTES).role
            is_new_use = field.value.carries or field.value.members or role is Role.SHAPES
            self._notes.touch(field.value.all_reads if is_new_use else frozenset(), role, node)
            return field
        if derived := self._derived(node, place):
            return Field("", derived)
        if is_exploded(node):
            return Field("", self.element(node.this, place.at_least(Role.COMPUTES)).tagged(node.key))
        reads: set[Origin] = set()
        shape = self._shape(node, place.at_least(Role.COMPUTES), reads)
        return Field("", Value(meaning(shape), frozenset(reads)))

    def value(self, node: exp.Expr, place: ExpressionSite) -> Value:
        return self.field(node, place).value

    def shape(self, node: object, place: ExpressionSite) -> object:
        """The meaning of any part of a statement: a node, a list of them, or a flag."""
        return self._any(node, place, set())

    def value_without_alias(self, node: exp.Expr, place: ExpressionSite) -> Value:
        """A table function, whose alias is no part of what it means."""
        reads: set[Origin] = set()
        shape = node.key, self._arguments(node, place, reads, skip="alias")
        return Value(meaning(shape), frozenset(reads))

    def element(self, array: exp.Expr, place: ExpressionSite) -> Value:
        """One element of an array. Unnesting reads none of the fields of its structs."""
        field = self._path(array, place)
        value = field.value if field else self.value(array, place)
        self._notes.touch(value.reads, place.role, array)
        return Value(meaning("element", value.meaning), value.reads, members=value.members)

    def conjuncts(self, condition: exp.Expr | None, place: ExpressionSite) -> list[object]:
        """A join's condition, in a form that ON and USING share."""
        if condition is None:
            return []
        condition = unwrapped(condition)
        return [
            self.equality(self.value(term.this, place), self.value(term.expression, place))
            if isinstance(term, exp.EQ)
            else self.shape(term, place)
            for term in (condition.flatten() if isinstance(condition, exp.And) else [condition])
        ]

    def equality(self, left: Value, right: Value) -> object:
        return "=", sorted([repr(left.whole), repr(right.whole)])

    def tag(self, position: int, rows: Meaning, earlier: list[object]) -> int | None:
        """What sets the columns of one FROM item apart from those of the others."""
        return position if self._exact else earlier.count(rows) or None

    def starred(self, node: exp.Expr, place: ExpressionSite) -> list[Visible] | None:
        """The columns before a star; None if it opens a struct."""
        if isinstance(node, exp.Star):
            return place.scope.columns
        if isinstance(node, exp.Column):
            path = tuple(part.name.lower() for part in node.parts[:-1])
            for scope in place.scope.outwards():
                if source := scope.source_named(path):
                    return source.starred
        return None

    def opened_struct(self, node: exp.Expr, place: ExpressionSite) -> Value:
        """The struct in `address.*`."""
        if isinstance(node, exp.Dot):
            return self.value(node.this, place)
        parts = [node.args[key] for key in ("catalog", "db", "table") if node.args.get(key)]
        value = self._lookup.column(parts, place).value
        self._notes.touch(value.all_reads, place.at_least(Role.COMPUTES).role, node)
        return value

    def _path(self, node: exp.Expr, place: ExpressionSite) -> Field | None:
        """A column, or a field or an element of one."""
        node = unwrapped(node)
        if isinstance(node, exp.Column) and last_name(node):
            parts = [part for part in node.parts if isinstance(part, exp.Identifier)]
            return None if parts[0].name.lower() in place.variables else self._column(parts, place)
        if self._lookup.dialect.columns_have_methods and (parts := _receiver(node, place)):
            return self._lookup.column(parts, place)
        if isinstance(node, exp.Dot) and last_name(node):
            struct = self._path(node.this, place)
            return struct and self._lookup.member(struct.value, node.expression)
        if isinstance(node, exp.Bracket) and len(node.expressions) == 1 and (whole := self._path(node.this, place)):
            key = node.expressions[0]
            if key.is_string and whole.value.members:
                return self._lookup.member(whole.value, key)._replace(name="", origin=None)
            index = self.value(key, place.at_least(Role.COMPUTES))
            element = meaning(whole.value.meaning, index.whole, node.args.get("offset"), node.args.get("safe"))
            self._notes.touch(whole.value.carries, place.at_least(Role.COMPUTES).role, node)
            return Field("", Value(element, whole.value.reads | index.all_reads, members=whole.value.members))
        return None

    def _derived(self, node: exp.Expr, place: ExpressionSite) -> Value | None:
        """The old column's value, if the node is the expression that rebuilds it."""
        for derivation in self._notes.derivations:
            operands = derivation.operands_in(node)
            if operands is None or any(parts[0].name.lower() in place.variables for _, parts in operands):
                continue
            noted = len(self._notes.references)
            values = [(name, self._lookup.column(parts, place).value) for name, parts in operands]
            if value := derivation.value_of(node, values):
                self._notes.derived.append((node, derivation))
                if derivation.overlap is Overlap.ENDS:
                    self._notes.touch(frozenset([derivation.origin]), place.role, node)
                    return self.value(node.this, place)
                reads = frozenset().union(*(operand.all_reads for _, operand in values))
                self._notes.touch(reads, place.at_least(Role.COMPUTES).role, node)
                return value._replace(reads=reads)
            del self._notes.references[noted:]
        return None

    def _column(self, parts: list[exp.Identifier], place: ExpressionSite) -> Field:
        name, grammar = parts[-1].name.lower(), self._lookup.dialect.grammar
        if grammar == "postgres" and len(parts) == 2 and name in _OF_WHOLE_ROWS:  # `o.to_json` is `to_json(o)`
            return Field(name, self._lookup.column(parts[:1], place).value.tagged(name)._replace(carries=frozenset()))
        field = self._lookup.column(parts, place)
        if grammar == "duckdb" and (repeated := _repeated(name, place)):
            self._notes.touch(reads_of(repeated), place.at_least(Role.COMPUTES).role, parts[-1])
            return field._replace(value=Value(meaning(field.value.whole, contents(repeated)), reads_of(repeated)))
        if ("unbound", name) in self._notes.faults and field.value.meaning == meaning("unbound", name):
            qualifier = tuple(part.name.lower() for part in parts[:-1])
            for scope in place.scope.outwards():
                named = [source for source in [scope.source_named(qualifier)] if source]
                note_unlisted(name, named if qualifier else scope.sources, self._notes)
        return field

    def _any(self, item: object, place: ExpressionSite, reads: set[Origin]) -> object:
        if isinstance(item, list):
            return [self._any(element, place, reads) for element in item]
        if not isinstance(item, exp.Expr):
            return str(item) if item else None
        node = unwrapped(item)
        if isinstance(node, exp.Column | exp.Dot | exp.Bracket | exp.Identifier) and (field := self._path(node, place)):
            is_new_use = field.value.carries or field.value.members or place.role is Role.SHAPES
            self._notes.touch(field.value.all_reads if is_new_use else frozenset(), place.role, node)
            reads |= field.value.all_reads
            return field.value.whole
        if self._notes.derivations and (derived := self._derived(node, place)):
            reads |= derived.reads
            return derived.whole
        return self._shape(node, place, reads)

    def _shape(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        if isinstance(node, exp.Identifier):
            return node.name.lower()
        if isinstance(node, exp.Literal):
            return node.this, node.is_string
        if isinstance(node, exp.Lock):  # `for update of orders` names a FROM item, and reads nothing
            return node.sql("postgres", comments=False).lower()
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            return self._whole_table(node, place, reads)
        if isinstance(node, exp.Query):
            return self._subquery(node, place, reads)
        if star_of(node) or isinstance(node, exp.Columns):
            return self._whole_row(node, place, reads)
        if isinstance(node, exp.Binary) and not isinstance(node, exp.Dot) and self._is_link(node.this, node, place):
            return self._chain(node, place, reads)
        if isinstance(node, exp.Lambda):
            place = place._replace(variables=place.variables | {name.name.lower() for name in node.expressions})
        if isinstance(node, exp.Comprehension):
            place = place._replace(variables=place.variables | {node.expression.name.lower()})
        if isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window):
            place = place._replace(in_aggregate=True)
        return node.key, self._arguments(node, place, reads), self._unwritten(node, place, reads)

    def _arguments(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin], skip: str = "") -> list[object]:
        arguments = {key: item for key, item in node.args.items() if key != skip and (item or item == "")}
        if isinstance(node, exp.Anonymous):
            arguments["this"] = node.name.lower()
        if isinstance(node, exp.Struct) or (isinstance(node, exp.Anonymous) and node.name.lower() in _KEEP_NAMES):
            arguments["expressions"] = [part for item in node.expressions for part in _named_member(item)]
        return [(key, self._any(arguments[key], place, reads)) for key in sorted(arguments)]

    def _chain(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        """`a or b or c` without recursion, as generated SQL may have thousands of terms."""
        links = [self._arguments(node, place, reads, skip="this")]
        while self._is_link(node.this, node, place):
            node = node.this
            links.append(self._arguments(node, place, reads, skip="this"))
        return type(node).__name__, self._any(node.this, place, reads), links

    def _is_link(self, operand: exp.Expr, operation: exp.Expr, place: ExpressionSite) -> bool:
        return type(operand) is type(operation) and not self._derived(operand, place)

    def _unwritten(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        """What an expression depends on although no column in it says so."""
        if isinstance(node, exp.AggFunc | exp.Window):
            return place.scope.rows if self._exact else None
        if isinstance(node, exp.PositionalColumn | exp.Parameter) and node.name.isdigit():
            return self._numbered(node, place, reads)
        if node.key == "dynamicidentifier" or (node.key == "anonymous" and _names_columns_in_text(node.name)):
            text = " ".join(literal.name for literal in node.find_all(exp.Literal))
            words = sorted(set(re.findall(r"\w+", text.lower())))
            scopes = list(place.scope.outwards())
            named = [match.field for word in words for scope in scopes for match in known(scope.columns, word)]
            reads |= reads_of(named)
            self._notes.touch(reads_of(named), place.role, node)
            return named_contents(named)
        return None

    def _numbered(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        """`#2` or `$2`. In DuckDB it gives an output that column's name."""
        entries = [column.entry for column in place.scope.columns]
        leading = entries[: int(node.name)]
        is_placed = all(isinstance(entry, Field) and entry.placed for entry in leading)
        meant = leading[-1:] if is_placed or self._lookup.dialect.name not in ("duckdb", "snowflake") else entries
        reads |= reads_of(meant)
        is_named = isinstance(node, exp.PositionalColumn) and isinstance(node.parent, exp.Select)
        return (named_contents if is_named else contents)(meant)

    def _subquery(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        if isinstance(node.parent, exp.Exists):
            return self._bind_query(node, place._replace(role=Role.CARRIES)).rows
        before = len(self._notes.touches)
        relation = self._bind_query(node, place)
        reads |= reads_of(relation.entries) | {touch.origin for touch in self._notes.touches[before:]}
        if not shows_names(node.unnest()):
            return relation.rows, contents(relation.entries)
        self._notes.touch(reads_of(relation.entries), place.role, node)
        return relation.rows, named_contents(relation.entries)

    def _whole_table(self, table: exp.Table, place: ExpressionSite, reads: set[Origin]) -> object:
        """A table in syntax that the binder does not know, which may then read any of it."""
        relation = self._bind_query(table, place)
        reads |= reads_of(relation.entries)
        self._notes.touch(reads_of(relation.entries), Role.SHAPES, table)
        return relation.rows, named_contents(relation.entries)

    def _whole_row(self, node: exp.Expr, place: ExpressionSite, reads: set[Origin]) -> object:
        if isinstance(node, exp.Star) and isinstance(node.parent, exp.Count):
            return "*"
        columns = place.scope.columns if isinstance(node, exp.Columns) else self.starred(node, place)
        value = self.opened_struct(node, place) if columns is None else self._lookup.row(columns, place, node)
        reads |= value.all_reads
        return value.whole, node.sql(comments=False).lower()


def _receiver(node: exp.Expr, place: ExpressionSite) -> list[exp.Identifier]:
    """The column in DuckDB's `status.upper()`, which the parser takes for the schema of a function."""
    call = node.parent
    if not (isinstance(call, exp.Dot) and node.arg_key == "this" and isinstance(call.expression, exp.Func)):
        return []
    parts = list(node.flatten()) if isinstance(node, exp.Dot) else [node]
    names = [part for part in parts if isinstance(part, exp.Identifier)]
    return names if len(names) == len(parts) and names[0].name.lower() not in place.variables else []


def _repeated(name: str, place: ExpressionSite) -> list[Field]:
    """A subquery's columns that are all called `id`, of which DuckDB calls the second `id_1`."""
    stem, _, number = name.rpartition("_")
    if not number.isdigit() or known(place.scope.columns_near(name), name):
        return []
    alike = (known(source.columns_near(stem), stem) for source in place.scope.sources)
    return [match.field for matches in alike if len(matches) > 1 for match in matches]


def _names_columns_in_text(function: str) -> bool:
    return function.lower() in (OPAQUE_CALL, "identifier")


def _named_member(item: exp.Expr) -> tuple[object, exp.Expr]:
    if isinstance(item, exp.PropertyEQ):
        return item.this.name.lower(), item.expression
    if isinstance(item, exp.Alias):
        return item.alias.lower(), item.this
    name = last_name(item)
    return (name.name.lower() if name else None), item
