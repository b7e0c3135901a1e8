"""Which of the views that share a field's SQL need the same edit to it, given the tables that change."""

from collections.abc import Iterator
from functools import cache

from cascade_action.repair.lookml.layout import LookmlLayout
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.resolution import Resolved
from cascade_action.repair.lookml.snippets import Snippet, field_snippets, is_only_parent
from cascade_action.sql.analysis.baseline import Baseline, baseline_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.text import has_word

Need = frozenset[tuple[str, str | None, str | None]]  # old columns, each with its new name or its expression


class Heirs:
    """Tells which of the views that inherit a field need its edit.

    Its methods raise `CannotTell`. It only guides proposals: the engine proves each view that inherits from an edited
    one. All children of a parent ask the same questions, so the answers are kept for as long as the changes stay.
    """

    def __init__(self, binder: ProjectBinder, layout: LookmlLayout) -> None:
        self._binder, self._layout = binder, layout
        self._diffs = list(binder.diffs.values())
        self._baseline_of = cache(lambda key: baseline_of(binder, binder.project.models[key]))
        self._needs: dict[object, set[Need]] = {}
        self._unaffected: dict[object, list[Resolved]] = {}

    def is_for(self, binder: ProjectBinder) -> bool:
        return binder is self._binder and list(binder.diffs.values()) == self._diffs

    def holder(self, view: Resolved, snippet: Snippet) -> Resolved:
        """The view that has the SQL, if all its heirs need this one's edit; else the highest ancestor that needs it."""
        need, chain = self.need(view, snippet), [view]
        while parent := next((each for each in reversed(chain[-1].parents) if _has(each, snippet)), None):
            chain.append(parent)
        if len(chain) == 1 or self._needs_below(chain[-1], snippet) <= {need}:
            return chain[-1]
        holder = view
        for ancestor in (each for each in chain[1:] if not is_only_parent(each)):
            if self.need(ancestor, snippet) != need:
                break
            holder = ancestor
        return holder

    def unaffected(self, view: Resolved, snippet: Snippet, need: Need) -> list[Resolved]:
        """The nearest heirs that must keep the SQL as it was. One that needs another edit makes its own override."""
        key = view.home, snippet.slot, snippet.place, need
        if key not in self._unaffected:
            found = []
            for child in self._children(view, snippet):
                own = need if is_only_parent(child) else self.need(child, snippet)
                found += self.unaffected(child, snippet, need) if own == need else [] if own else [child]
            self._unaffected[key] = found
        return self._unaffected[key]

    def need(self, view: Resolved, snippet: Snippet) -> Need:
        """What happens to the columns that the SQL names, in this view's table. A derived table bridges most."""
        baseline, sql = self._baseline_of(view.home.key), snippet.sql.value.lower()
        passed = passed_by_star(baseline) if view.node.get("derived_table") else None
        return frozenset(
            (old, diff.successors.get(old), diff.expressions.get(old))
            for diff in baseline.diffs.values()
            for old in diff.old_names
            if has_word(sql, diff.leaf(old)) and (passed is None or old in passed)
        )

    def _needs_below(self, view: Resolved, snippet: Snippet) -> set[Need]:
        """Its own, and those of all its heirs."""
        key = view.home, snippet.slot, snippet.place
        if key not in self._needs:
            own = set() if is_only_parent(view) else {self.need(view, snippet)}
            self._needs[key] = own.union(*(self._needs_below(each, snippet) for each in self._children(view, snippet)))
        return self._needs[key]

    def _children(self, view: Resolved, snippet: Snippet) -> Iterator[Resolved]:
        """Those that get the SQL from this view."""
        for key in self._layout.keys(self._layout.children.get(view.home.named, ())):
            model = self._binder.project.models[key]
            assert isinstance(model, LookmlModel)
            children = (each.owner for each in model.variants if any(p.home is view.home for p in each.owner.parents))
            yield from [child for child in children if _has(child, snippet)][:1]


def passed_by_star(baseline: Baseline) -> set[str]:
    """The renamed columns that a derived table gives by `*` alone, if it is built anew for each query."""
    tables = (each.result for branch in baseline.branches for each in branch.own_statements if each.builds)
    fields = [field for table in tables for field in table.fields if baseline.new_name(field.origin)]
    is_by_star = baseline.history is RowHistory.NONE and all(star_of(step) for each in fields for step in each.trail)
    return {field.origin.column for field in fields if field.origin and is_by_star}


def _has(view: Resolved, snippet: Snippet) -> bool:
    return any((each.slot, each.place) == (snippet.slot, snippet.place) for each in field_snippets(view))
