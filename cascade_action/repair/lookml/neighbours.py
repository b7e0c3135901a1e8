"""Leftovers in the other views of an explore, whose bare names are bound only to their own table."""

import re
from collections.abc import Iterator

from cascade_action.model.patch import Leftover
from cascade_action.repair.frameworks.unbound_sql import (
    ambiguity,
    bare_name,
    has_bare_column,
    has_column,
    is_changed_table,
)
from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.outline import Named
from cascade_action.repair.lookml.queries import LookmlQueries
from cascade_action.repair.lookml.snippets import Joined, Snippet, field_snippets
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at, text_of


class JoinedViews:
    """Finds the unqualified names that one table's change affects, as Looker joins an explore's views in one query."""

    def __init__(self, layout: LookmlLayout, binder: ProjectBinder, diff: SchemaDiff) -> None:
        self._layout, self._binder, self._diff = layout, binder, diff
        names = (bare_name(each.lower()) for each in (*diff.old_names, *diff.successors.values()))
        in_sql = re.compile(rf"\bsql\w*:[^;]*?(?:{'|'.join(names)})")
        having = layout.having(diff.words) if diff.old_names else set[Named]()
        declared = (each for name in having for each in layout.by_name[name])
        self._suspects = layout.descendants(each.named for each in declared if in_sql.search(each.text))

    def leftovers(self, model: LookmlModel) -> Iterator[Leftover]:
        """The leftovers in the views that are joined to this one, if it has the table. Raises `CannotTell`."""
        for queries in model.variants if self._suspects and model.kind == "view" else ():
            for views, own in queries.all_uses:
                others = [each for each in views if ("view", each.view.lower()) in self._suspects]
                if others and self._has_table(queries, own):
                    for other in (each for each in others if not self._has_table(queries, each)):
                        yield from self._in_view(queries, other, own)

    def _in_view(self, queries: LookmlQueries, other: Joined, own: Joined) -> Iterator[Leftover]:
        view = queries.resolution.named("view", other.view)
        for snippet in field_snippets(view) if view else ():
            for reason in self._reasons(snippet, queries.table_of(other), f"the joined view {own.alias}"):
                path, start = snippet.place[:2]
                yield Leftover(path, line_at(text_of(self._layout.files[path]), start), reason, self._diff.causes)

    def _reasons(self, snippet: Snippet, table: str, joined: str) -> Iterator[str]:
        """Without the catalog, a bare name is taken to be a column of the field's own table."""
        sql, binder, diff = snippet.sql.value, self._binder, self._diff
        for old in sorted(diff.old_names):
            new = diff.successors.get(old, "").lower()
            if has_bare_column(sql, old, binder.dialect) and has_column(table, old, binder) is False:
                yield f"{old} is not qualified, and here it is the changed column of {diff.table}, by way of {joined}"
            elif new and has_bare_column(sql, new, binder.dialect) and has_column(table, new, binder) is not False:
                yield ambiguity(new, joined, diff)

    def _has_table(self, queries: LookmlQueries, view: Joined) -> bool:
        table = queries.table_of(view)
        is_derived = self._diff.built is not None and table == self._diff.name.table
        return is_derived or is_changed_table(table, self._diff, self._binder)
