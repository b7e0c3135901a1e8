"""The SQL of a view, an explore or a datagroup in one Looker model: a statement for each piece that is written.

create table facts__derived as select …;               -- a derived table
select 1 from raw.orders as orders;                    -- a view's table
select coalesce(orders.user_id, null) as buyer from …; -- a field
select 1 from … left join … where orders.id = …;       -- a join
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from cascade_action.repair.lookml.outline import Named, qualifiers_in
from cascade_action.repair.lookml.resolution import Resolution, Resolved
from cascade_action.repair.lookml.snippets import (
    Joined,
    Snippet,
    derived_query,
    explore_snippets,
    field_snippets,
    has_own_table,
    is_only_parent,
    statements_in,
    views_of,
)
from cascade_action.repair.lookml.statements import RenderedStatement, rendered
from cascade_action.repair.lookml.substitution import Substituter, derived_table
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.placeholders.rendering import Piece
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN_VALUE
from cascade_action.sql.source_map import PieceKind, Span
from cascade_action.sql.text import has_word
from cascade_action.util.lazy import cached_property

_WHOLE_ROW = "whole_row"
# What may take a column without its name: a subquery, a template, a star, the row, or a hole in a name.
_MAY_TAKE_ANY = re.compile(rf"\b(?:from|join)\b|\{{[{{%]|\.\s*\*|\(\s*\*|{_WHOLE_ROW}(?!\s*\.)|[\w.]{UNKNOWN_VALUE}")

_TAKES_ROW = re.compile(rf"\.\s*\*|(?<!count)\(\s*\*|{_WHOLE_ROW}(?!\s*\.)")

Clause = Callable[[Span], list[Piece]]  # what follows FROM, given the place to which its own words lead


class LookmlQueries:
    def __init__(self, resolution: Resolution, owner: Resolved, target: Target) -> None:
        self.resolution, self.owner = resolution, owner
        self._dialect = target.dialect
        self.substituter = Substituter(resolution, owner, target)

    @cached_property
    def snippets(self) -> list[Snippet]:
        if self.owner.home.kind == "explore":
            is_extended = self.owner.is_abstract and self.owner.home.named in self.resolution.layout.children
            return [] if is_extended else list(explore_snippets(self.owner))
        return list(field_snippets(self.owner)) if self._sources else []

    @cached_property
    def texts(self) -> dict[object, str]:
        """The SQL of each snippet with its constants filled in, by slot."""
        return {
            each.slot: "".join(text for text, _, _ in self.substituter.pieces(each.sql, _WHOLE_ROW))
            for each in self.snippets
        }

    def slots_with(self, words: Collection[str]) -> set[object]:
        """The slots whose SQL may be affected by a change to these columns. Any other names none of them."""
        is_table_open = bool(words and self.owner.missing)  # its other columns may show which table it is not
        return {
            slot
            for slot, text in ((slot, text.lower()) for slot, text in self.texts.items())
            if is_table_open or _MAY_TAKE_ANY.search(text) or any(has_word(text, word) for word in words)
        }

    @property
    def takes_whole_row(self) -> bool:
        """Whether it is a view with a field such as `object_construct(*)`."""
        return self.owner.home.kind == "view" and any(_TAKES_ROW.search(each.lower()) for each in self.texts.values())

    def derived_tables(self) -> list[RenderedStatement]:
        """The statement that creates its derived table, in each branch; none if the view has no query."""
        query = derived_query(self.owner)
        if query is None:
            return []
        opening = f"create table {derived_table(self.owner).name.table} as "
        return self._rendered([*self._words(opening, query.span), *self.substituter.pieces(query, "")])

    def statements(self, slots: Collection[object]) -> Iterator[RenderedStatement]:
        for node in statements_in(self.owner):
            is_value = node.key.startswith("sql_trigger")  # whose column's name does not matter
            opening, closing = (
                self._words(each, node.span) for each in (("select (", "\n) as x") if is_value else "  ")
            )
            yield from self._rendered([*opening, *self.substituter.pieces(node, ""), *closing])
        for _, clause in self._sources:
            place = self.owner.layers[0].span
            yield from self._rendered([*self._words("select 1 from ", place), *clause(place)])
        for snippet in (each for each in self.snippets if each.slot in slots):
            for pieces in self._of_join(snippet) if self.owner.home.kind == "explore" else self._of_field(snippet):
                yield from self._rendered(pieces)

    @property
    def aliases(self) -> set[str]:
        """What `${TABLE}` stands for in its fields."""
        return {self.substituter.spelled(alias) for alias, _ in self._sources}

    def table_of(self, view: Joined) -> str:
        """The SQL for the table of one of an explore's views, with its constants filled in."""
        pieces = self.substituter.table(view.view, self.owner.layers[0].span, view.block.get("sql_table_name"))
        return "".join(text for text, _, _ in pieces).strip()

    def _of_field(self, snippet: Snippet) -> Iterator[list[Piece]]:
        """The call makes the field a computed value, so that the editor gives it no alias and never removes it."""
        place, name = snippet.place, self._dialect.quoted(snippet.block.value)
        qualifiers = qualifiers_in(snippet.sql.value)
        for alias, clause in self._sources:
            value = self.substituter.pieces(snippet.sql, self.substituter.spelled(alias))
            select = [
                *self._words("select coalesce(", place),
                *value,
                *self._words(f"\n, null) as {name} from ", place),
            ]
            for others in self._named_beside(qualifiers - {alias.lower()}):
                yield [*select, *clause(place), *self._joins(others, place), *self._words(self._outer_join, place)]

    @cached_property
    def _outer_join(self) -> str:
        """It shows the proof that a field may be computed where the view has no row."""
        is_outer = self.resolution.layout.may_be_outer_joined(self.owner.home.named)
        return "right join (select 1 as row__number) other__view on 1 = 1" * is_outer

    def _of_join(self, snippet: Snippet) -> Iterator[list[Piece]]:
        place, views = snippet.place, views_of(self.owner)
        own = next(each for each in views if each.block is snippet.block)
        tables = [*self._words("select 1 from ", place), *self._from(views, place)]
        if snippet.sql is own.clause:
            yield tables
        else:
            value = self.substituter.pieces(snippet.sql, self.substituter.spelled(own.alias))
            yield [*tables, *self._words("where ", place), *value]

    @cached_property
    def _sources(self) -> list[tuple[str, Clause]]:
        """Each FROM clause from which a view's fields are selected, with the view's alias in it."""
        view, layout = self.owner, self.resolution.layout
        if view.home.kind != "view" or is_only_parent(view):
            return []
        uses = self._uses(filter(layout.joins_its_own_way, layout.explores_with(view.home.named)))
        special = [(views, own) for views, own in uses if own.clause or own.block.get("sql_table_name")]
        found: list[tuple[str, Clause]] = []
        for views, own in special:
            needed = [each for each in views if each is own or (own.clause and self._is_needed(each, own, views))]
            found.append((own.alias, partial(self._from, needed)))
        if has_own_table(view) or not special or len(special) < len(self.all_uses):
            found.insert(
                0, (view.name, partial(self._from, [Joined(view.name, view.name, LookmlNode("", view.node.span))]))
            )
        return found

    def _is_needed(self, other: Joined, own: Joined, views: Sequence[Joined]) -> bool:
        return other is views[0] or other.alias.lower() in qualifiers_in(own.block.text("sql"))

    @cached_property
    def all_uses(self) -> list[tuple[list[Joined], Joined]]:
        return self._uses(self.resolution.layout.explores_with(self.owner.home.named))

    def _uses(self, names: Iterable[Named]) -> list[tuple[list[Joined], Joined]]:
        """The views of each explore that has this one, and its place among them."""
        homes = (each for name in sorted(names) for each in self.resolution.layout.by_name.get(name, ()))
        included = (home for home in homes if self.resolution.layout.is_home(home) and self.resolution.has(home))
        explores = (views_of(each) for each in map(self.resolution.of, included) if not each.is_abstract)
        return [(views, own) for views in explores for own in views if own.view == self.owner.name]

    def _named_beside(self, qualifiers: set[str]) -> list[list[Joined]]:
        """The other views that a field names by their aliases in SQL, for each way in which explores join those."""
        found = {}
        for views, _ in self.all_uses if qualifiers else ():
            if named := [each for each in views if each.alias.lower() in qualifiers and not each.clause]:
                found[tuple((each.alias, each.view) for each in named)] = named
        return list(found.values()) or [[]]

    def _from(self, views: Sequence[Joined], place: Span) -> list[Piece]:
        return [*self._table(views[0], place), *self._joins(views[1:], place)]

    def _joins(self, views: Sequence[Joined], place: Span) -> Iterator[Piece]:
        for each in views:
            if each.clause:
                yield from self.substituter.pieces(each.clause, self.substituter.spelled(each.alias))
                yield from self._words("\n", place)
            else:
                yield from self._words("left join ", place)
                yield from (*self._table(each, place), *self._words("on 1 = 1 ", place))

    def _table(self, view: Joined, place: Span) -> list[Piece]:
        table = self.substituter.table(view.view, self._mark(place), view.block.get("sql_table_name"))
        keyword = "as " * self._dialect.table_alias_takes_as
        return [*table, *self._words(f"\n{keyword}{self.substituter.spelled(view.alias)} ", place)]

    def _rendered(self, pieces: list[Piece]) -> list[RenderedStatement]:
        return rendered(pieces, self.substituter.values, self._parameter, self._dialect)

    def _parameter(self, reference: str) -> LookmlNode | None:
        """An explore may name its views by their aliases."""
        alias, _, name = reference.rpartition(".")
        joined = views_of(self.owner) if self.owner.home.kind == "explore" else []
        view_name = next((each.view for each in joined if alias in ("", each.alias)), alias)
        views = filter(None, (self.resolution.named("view", view_name), self.owner))
        fields = (field for view in views for field in view.node.all("parameter", "filter"))
        return next((field for field in fields if field.value == name), None)

    def _words(self, text: str, place: Span) -> list[Piece]:
        return [(text, PieceKind.OUTPUT, self._mark(place))]

    def _mark(self, place: Span) -> Span:
        """Where reports point for what is at this place: there, or else at the view in its own file."""
        home = self.owner.layers[0]
        own = place if place.path == home.span.path else home.span
        return Span(own.path, own.start, own.start)
