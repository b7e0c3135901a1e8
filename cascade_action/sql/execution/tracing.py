"""Follows a value in a query back to the columns of the tables that it comes from.

It only guides the making of rows, so it guesses where it must: a name that no known table has
becomes a column of the first table whose columns are not known.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from sqlglot import exp
from sqlglot.optimizer.scope import Scope

from cascade_action.sql.execution.fields import GeneratedField, Sort
from cascade_action.sql.execution.query import Query, table_name

Source = Scope | GeneratedField

# These give back one of their inputs, near enough that what is asked of the result can be asked of the input.
_TRANSPARENT = (
    *(exp.Alias, exp.Paren, exp.Window, exp.IgnoreNulls, exp.Filter, exp.Nullif, exp.Lower, exp.Upper, exp.Trim),
    *(exp.Min, exp.Max, exp.AnyValue, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue),
)
CHOICES = (exp.Coalesce, exp.Greatest, exp.Least, exp.Case, exp.If)
JSON_READS = (exp.JSONExtract, exp.JSONExtractScalar)


def alternatives(choice: exp.Expr) -> list[exp.Expr]:
    """The values that a CASE, COALESCE or the like chooses from."""
    if isinstance(choice, exp.Case):
        values = [*(branch.args.get("true") for branch in choice.args["ifs"]), choice.args.get("default")]
    elif isinstance(choice, exp.If):
        values = [choice.args.get("true"), choice.args.get("false")]
    else:
        values = [choice.this, *choice.expressions]
    return [value for value in values if value]


class Tracer:
    def __init__(self, tables: Mapping[str, GeneratedField | Query]) -> None:
        """`tables` has each name that the queries read. A query stands for a view."""
        self._tables = tables
        self._outputs: dict[tuple[int, str], list[GeneratedField]] = {}
        self.sources, self._starred, self._names = cache(self._sources), cache(self._stars), cache(_output_names)

    def origins(self, value: exp.Expr, scope: Scope, *, through_casts: bool = False) -> list[GeneratedField]:
        if isinstance(value, exp.Column):
            return [] if value.is_star else self._column(value, scope)
        if isinstance(value, exp.Dot):
            return [struct.member(value.name) for struct in self.origins(value.this, scope)]
        if isinstance(value, JSON_READS):
            return [_json_member(document, value) for document in self.origins(value.this, scope)]
        if isinstance(value, _TRANSPARENT) or (through_casts and isinstance(value, exp.Cast)):
            return self.origins(value.this, scope, through_casts=through_casts)
        if isinstance(value, CHOICES):
            return [origin for choice in alternatives(value) for origin in self.origins(choice, scope)]
        inner = next((s for s in scope.subquery_scopes if s.expression is value.unnest()), None)
        names = self._names(inner) if inner else []
        return self.read(inner, names[0]) if inner and names else []

    def _sources(self, scope: Scope) -> Mapping[str, Source]:
        found: dict[str, Source] = {}
        for alias, _ in scope.references:
            source = scope.sources.get(alias)
            if isinstance(source, Scope):
                found[alias] = source
            elif isinstance(source, exp.Table) and (table := self._tables.get(table_name(source))):
                found[alias] = table.scopes[-1] if isinstance(table, Query) else table
        return found

    def pick(self, sources: Sequence[Source], name: str) -> list[GeneratedField]:
        """The column of the first source that has it, or else of the first that may."""
        having = (s for surely in (True, False) for s in sources if self._has(s, name, surely))
        source = next(having, None)
        return self.read(source, name) if source else []

    def read(self, source: Source, name: str) -> list[GeneratedField]:
        if isinstance(source, GeneratedField):
            return [source.member(name)]
        key = (id(source), name)
        if key not in self._outputs:
            self._outputs[key] = []  # ends the walk through a recursive CTE
            self._outputs[key] = list(dict.fromkeys(self._output(source, name)))
        return self._outputs[key]

    def _output(self, scope: Scope, name: str) -> list[GeneratedField]:
        names = self._names(scope)
        if isinstance(scope.expression, exp.SetOperation):
            found = []
            for branch in branches(scope):
                own = self._names(branch)
                by_position = name in names and len(own) == len(names) and "*" not in own
                found += self.pick([branch], own[names.index(name)] if by_position else name)
            return found
        if name in names and isinstance(scope.expression, exp.Select):
            return self.origins(scope.expression.selects[names.index(name)], scope)
        return self.pick(self._starred(scope), name)

    def _column(self, column: exp.Column, scope: Scope) -> list[GeneratedField]:
        first, *rest = (part.name for part in column.parts)
        visible = [self.sources(outer) for outer in _outwards(scope)]
        if rest and (source := next((sources[first] for sources in visible if first in sources), None)):
            found = self.pick([source], rest.pop(0))
        else:
            aliased = _earlier_alias(column, scope, first)
            if aliased and not any(self._has(source, first, surely=True) for source in visible[0].values()):
                return self.origins(aliased, scope)
            found = next(filter(None, (self.pick(list(sources.values()), first) for sources in visible)), [])
        for name in rest:
            found = [struct.member(name) for struct in found]
        return found

    def _has(self, source: Source, name: str, surely: bool) -> bool:
        if isinstance(source, GeneratedField):
            return name in source.members or (source.open and not surely)
        if name in self._names(source):
            return True
        inner = branches(source)[:1] if isinstance(source.expression, exp.SetOperation) else self._starred(source)
        return any(self._has(each, name, surely) for each in inner)

    def _stars(self, scope: Scope) -> list[Source]:
        if not isinstance(scope.expression, exp.Select):
            return []
        stars = {select.text("table") for select in scope.expression.selects if select.is_star}
        return [source for alias, source in self.sources(scope).items() if stars & {alias, ""}]


def branches(scope: Scope) -> list[Scope]:
    """The two sides of a UNION or the like. The attribute's name depends on the release of sqlglot."""
    return list(getattr(scope, "set_operation_scopes", None) or getattr(scope, "union_scopes", ()))


def _output_names(scope: Scope) -> list[str]:
    query = scope.expression
    selects = query.selects if isinstance(query, exp.Query) else []
    return scope.outer_columns or [select.output_name for select in selects]


def _outwards(scope: Scope) -> Iterator[Scope]:
    yield scope
    if scope.parent and (scope.is_subquery or scope.is_udtf):
        yield from _outwards(scope.parent)


def _earlier_alias(column: exp.Column, scope: Scope, name: str) -> exp.Expr | None:
    """The aliased expression that a name can mean: any that the select list has finished by then."""
    holder: exp.Expr = column
    while holder.parent and holder.parent is not scope.expression:
        holder = holder.parent
    for select in scope.expression.expressions:
        if select is holder:
            break
        if isinstance(select, exp.Alias) and select.alias == name:
            return select
    return None


def _json_member(document: GeneratedField, read: exp.Expr) -> GeneratedField:
    document.used_as.append(Sort.JSON)
    for key in read.expression.find_all(exp.JSONPathKey):
        document = document.member(key.name)
    return document
