"""The binder's results. A meaning is a digest that leaves out names, so a right rename does not alter it."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

if TYPE_CHECKING:
    from cascade_action.sql.binding.derivations import Derivation

Meaning = bytes


def meaning(*parts: object) -> Meaning:
    return blake2b(repr(parts).encode(), digest_size=16).digest()


class Origin(NamedTuple):
    """A watched column, by the name that it had before the change."""

    table: str
    column: str


Origins = frozenset[Origin]


class Member(NamedTuple):
    """A watched field of a struct, or a struct on the way to one."""

    name: str  # in lower case
    identity: str  # the same before and after a rename; empty for a name that the struct does not have
    origin: Origin | None = None
    members: tuple["Member", ...] = ()
    is_fallback: bool = False  # the name is from the other side of the change


class Cell(NamedTuple):
    """Says that a value is a table's column as it is stored. Two with the same tags are from the same row."""

    table: str
    column: str  # in lower case, by its name after the change
    tags: tuple[tuple[object, ...], ...] = ()
    is_optional: bool = False  # an outer join may have found no row
    is_constant: bool = False  # the same in every row, so that it takes no tags


class Value(NamedTuple):
    meaning: Meaning
    reads: Origins = frozenset()
    carries: Origins = frozenset()  # not empty when the value is these columns and nothing else
    members: tuple[Member, ...] = ()
    cell: Cell | None = None  # only for the columns of a `Derivation`

    @property
    def whole(self) -> object:
        """The meaning together with the names inside a struct, which are part of its value."""
        return (self.meaning, _layout(self.members)) if self.members else self.meaning

    @property
    def all_reads(self) -> Origins:
        return self.reads | _origins_within(self.members) if self.members else self.reads

    def tagged(self, *tag: object) -> "Value":
        if self.cell and self.cell.is_constant:
            return self
        cell = self.cell and self.cell._replace(tags=(*self.cell.tags, tag))
        return Value(meaning(tag, self.meaning), self.reads, self.carries, self.members, cell)


class Field(NamedTuple):
    """A column of a table or of a query."""

    name: str  # folded
    value: Value
    spelling: str = ""  # how to write the name in SQL
    origin: Origin | None = None  # set for as long as the name is the watched table's own
    trail: tuple[exp.Expr, ...] = ()  # the projections and stars that passed that name on
    fallback: str = ""  # its name on the other side of the change, in lower case
    any_case: bool = False  # the catalog does not show its true letter case
    placed: bool = True  # false when its position among the table's other columns is not known
    is_added: bool = False  # new with the change; `*` may gain it without any harm
    is_rebuilt: bool = False  # it goes with the change, and an expression is to take its place
    has_fields: bool = False  # it is watched, and the catalog shows that it is a struct or a document


class Rest(NamedTuple):
    """Columns that are not known, of which any name may be one."""

    meaning: Meaning
    absent: frozenset[str] = frozenset()  # in lower case
    excluded: frozenset[str] = frozenset()
    reads: Origins = frozenset()

    def may_have(self, name: str) -> bool:
        return name.lower() not in self.absent and name.lower() not in self.excluded

    def field(self, name: str) -> Field:
        return Field(name, Value(meaning(self.meaning, name.lower()), self.reads), any_case=True)


Entry = Field | Rest


class Relation(NamedTuple):
    rows: Meaning
    entries: tuple[Entry, ...]
    is_table: bool = False  # as the warehouse stores it, and not a query's result
    shows_all_of: frozenset[Meaning] = frozenset()  # the tables whose `*` reaches it, with any column that no list has
    derivations: tuple["Derivation", ...] = ()  # of a changed table

    @property
    def fields(self) -> list[Field]:
        return [entry for entry in self.entries if isinstance(entry, Field)]

    @property
    def is_open(self) -> bool:
        return any(isinstance(entry, Rest) for entry in self.entries)


Tables = Callable[[tuple[str, ...]], Relation]  # finds a table by the parts of its name


def open_relation(identity: Meaning, reads: Origins = frozenset()) -> Relation:
    return Relation(identity, (Rest(identity, reads=reads),))


def tagged(entry: Entry, *tag: object) -> Entry:
    if isinstance(entry, Rest):
        return entry._replace(meaning=meaning(tag, entry.meaning))
    return entry._replace(value=entry.value.tagged(*tag))


def old(entries: Iterable[Entry]) -> list[Entry]:
    """The entries without the columns that the change adds."""
    return [entry for entry in entries if isinstance(entry, Rest) or not entry.is_added]


def contents(entries: Iterable[Entry]) -> list[object]:
    """What the columns hold, in order, whatever they are called."""
    return [(e.meaning, sorted(e.excluded)) if isinstance(e, Rest) else (e.value.whole, e.placed) for e in old(entries)]


def named_contents(entries: Iterable[Entry]) -> list[object]:
    return [(entry.name.lower() if isinstance(entry, Field) else "", contents([entry])) for entry in old(entries)]


def reads_of(entries: Iterable[Entry]) -> Origins:
    return frozenset().union(*(e.reads if isinstance(e, Rest) else e.value.all_reads for e in entries))


def _origins_within(members: Iterable[Member]) -> Origins:
    found: set[Origin] = set()
    for member in members:
        if member.identity:
            found |= _origins_within(member.members) | ({member.origin} if member.origin else set())
    return frozenset(found)


def _layout(members: Iterable[Member]) -> list[object]:
    return [(m.name, m.identity, _layout(m.members)) for m in members if m.identity and not m.is_fallback]
