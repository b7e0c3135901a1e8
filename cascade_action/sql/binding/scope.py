"""The names that one SELECT can see, and the notes that the binder takes while it looks them up."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from cascade_action.model.patch import Role
from cascade_action.sql.binding.aliases import QueryAliases
from cascade_action.sql.binding.derivations import Derivation
from cascade_action.sql.binding.values import Entry, Field, Meaning, Origin, Origins, Relation, Rest
from cascade_action.sql.dialects import Clause

_WEIGHT = {Role.CARRIES: 0, Role.COMPUTES: 1, Role.SHAPES: 2}
_WIDE = 32  # columns, from which an index pays


class _ColumnIndex:
    """Spares a search of all columns for each name, which would take the square of a table's width."""

    def __init__(self) -> None:
        self._of: Sized = ()
        self._length = 0
        self._columns: list[Visible] = []
        self._by_name: dict[str, list[int]] = {}
        self._always: list[int] = []

    def near(self, name: str, of: Sized, columns: Callable[[], list["Visible"]]) -> list["Visible"]:
        """A few columns in which a name finds what it would in all. `of` is what they come from: it may have grown."""
        if len(of) < _WIDE:
            return columns()
        if of is not self._of or len(of) != self._length:
            self._of, self._length = of, len(of)
            self._index(columns())
        return [self._columns[index] for index in sorted({*self._always, *self._by_name.get(name.lower(), ())})]

    def _index(self, columns: list["Visible"]) -> None:
        """Unknown columns may have any name, and each source's first stands for its pseudo-columns."""
        self._columns, self._by_name, self._always = columns, defaultdict(list), []
        sources = set()
        for index, (source, entry) in enumerate(columns):
            if isinstance(entry, Rest) or source not in sources:
                sources.add(source)
                self._always.append(index)
            else:
                self._by_name[entry.name.lower()].append(index)
                self._by_name[entry.fallback].append(index)


@dataclass(eq=False)
class Source:
    """One item of a FROM clause."""

    path: tuple[str, ...]  # its alias, or else the parts of its name; in lower case
    qualifier: str  # how to write it before a column; empty when it has no name
    entries: tuple[Entry, ...]
    node: exp.Expr
    pseudo_column: Callable[[str], Field | None] | None = None  # only a table has them
    shows_all_of: frozenset[Meaning] = frozenset()  # as in `Relation`
    without_keys: list["Visible"] | None = None  # its columns, once a USING has taken some away
    _index: _ColumnIndex = field(default_factory=_ColumnIndex, init=False, repr=False)

    def columns_near(self, name: str) -> list["Visible"]:
        return self._index.near(name, self.entries, lambda: columns_of(self))

    @property
    def starred(self) -> list["Visible"]:
        """What `t.*` lists."""
        return columns_of(self) if self.without_keys is None else self.without_keys

    @property
    def is_table(self) -> bool:
        return self.pseudo_column is not None


class Visible(NamedTuple):
    source: Source
    entry: Entry


class Match(NamedTuple):
    source: Source | None  # None for an alias in the select list
    field: Field

    @property
    def qualifier(self) -> str:
        """What to write before the column, such as `o.`; empty if its source has no name."""
        return f"{self.source.qualifier}." if self.source and self.source.qualifier else ""


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    sources: list[Source] = field(default_factory=list)
    columns: list[Visible] = field(default_factory=list)  # as `*` lists them: a USING column is here once
    aliases: dict[str, Field] = field(default_factory=dict)  # those bound so far, by name in lower case
    all_aliases: QueryAliases | None = None  # in a dialect that also sees the later ones
    rows: Meaning = b""
    grouped: set[Meaning] = field(default_factory=set)
    _index: _ColumnIndex = field(default_factory=_ColumnIndex, init=False, repr=False)

    def columns_near(self, name: str) -> list[Visible]:
        return self._index.near(name, self.columns, lambda: self.columns)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def source_named(self, path: tuple[str, ...]) -> Source | None:
        for source in self.sources:
            shared = min(len(path), len(source.path))
            is_aliased = len(source.path) == 1 and bool(source.node.alias)
            if shared and source.path[-shared:] == path[-shared:] and not (is_aliased and len(path) > 1):
                return source
        return None


def columns_of(source: Source) -> list[Visible]:
    return [Visible(source, entry) for entry in source.entries]


def known(columns: list[Visible], name: str) -> list[Match]:
    """The known columns of this name. Another letter case counts only when nothing fits exactly."""
    lower = name.lower()
    alike = [Match(s, entry) for s, entry in columns if isinstance(entry, Field) and entry.name.lower() == lower]
    alike = alike or _pseudo(columns, name)
    return [match for match in alike if match.field.name == name or match.field.any_case] or alike


def _pseudo(columns: list[Visible], name: str) -> list[Match]:
    sources = dict.fromkeys(source for source, _ in columns)
    return [Match(s, found) for s in sources if s.pseudo_column and (found := s.pseudo_column(name))]


def possible(columns: list[Visible], name: str) -> list[Match]:
    """The columns of this name that tables with unknown columns may have."""
    return [Match(s, entry.field(name)) for s, entry in columns if isinstance(entry, Rest) and entry.may_have(name)]


class ExpressionSite(NamedTuple):
    """Where an expression stands."""

    scope: Scope
    clause: Clause
    role: Role
    ctes: dict[str, Relation]
    variables: frozenset[str] = frozenset()  # of list comprehensions
    in_aggregate: bool = False

    def at_least(self, role: Role) -> "ExpressionSite":
        return self._replace(role=role) if _WEIGHT[role] > _WEIGHT[self.role] else self


class Reference(NamedTuple):
    """A name in the SQL and the column that it means."""

    name: exp.Identifier
    match: Match
    scope: Scope | None  # None when the name is qualified, or stands where no qualifier may
    is_guess: bool = False  # it is taken for a column of a table whose columns are not known


class Expansion(NamedTuple):
    """A `*` and what it stands for."""

    node: exp.Expr
    columns: list[Match | None]  # None for columns that are not known
    scope: Scope


class Using(NamedTuple):
    """A join on columns of the same name."""

    join: exp.Join
    pairs: list[tuple[exp.Identifier, Match, Match]]


class Touch(NamedTuple):
    origin: Origin
    role: Role
    node: exp.Expr


class Fault(NamedTuple):
    """Something that the warehouse would, or might, refuse. A patch may not add one."""

    reason: str
    node: exp.Expr


class Doubt(NamedTuple):
    """Why binding cannot tell what a change to these columns does, if they are used."""

    origins: Origins
    reason: str
    node: exp.Expr


@dataclass
class Notes:
    references: list[Reference] = field(default_factory=list)
    expansions: list[Expansion] = field(default_factory=list)
    usings: list[Using] = field(default_factory=list)
    tables: list[tuple[exp.Table, Relation]] = field(default_factory=list)
    selects: list[tuple[exp.Select, list[list[Entry]]]] = field(default_factory=list)  # entries by projection
    touches: list[Touch] = field(default_factory=list)
    faults: dict[object, Fault] = field(default_factory=dict)
    needs: dict[object, str] = field(default_factory=dict)  # what a patch may not take away, each with the objection
    doubts: list[Doubt] = field(default_factory=list)
    strings: dict[str, exp.Expr] = field(default_factory=dict)  # SQL in a string, with the call that runs it
    fallbacks: set[Origin] = field(default_factory=set)  # columns called by their name across the change
    derivations: list[Derivation] = field(default_factory=list)  # of the tables that have been read so far
    derived: list[tuple[exp.Expr, Derivation]] = field(default_factory=list)  # where one of them is written out

    def touch(self, origins: Origins, role: Role, node: exp.Expr) -> None:
        self.touches.extend(Touch(origin, role, node) for origin in sorted(origins))

    def fault(self, key: object, reason: str, node: exp.Expr) -> None:
        self.faults.setdefault(key, Fault(reason, node))
