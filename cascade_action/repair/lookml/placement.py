"""Where an edit to a field's SQL goes: into the view that has the SQL, or into an override in one that inherits it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from cascade_action.repair.lookml.insertions import field_block, with_parameters
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.queries import Queries
from cascade_action.repair.lookml.resolution import Resolved
from cascade_action.repair.lookml.snippets import TABLE, Snippet, field_snippets
from cascade_action.repair.lookml.syntax import Node
from cascade_action.sql.analysis.baseline import Baseline, baseline_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.editing.splices import Splice, newline_of, spliced
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import has_word

Need = frozenset[tuple[str, str | None, str | None]]  # old columns, each with its new name or its expression


class Placement:
    """It only proposes. The engine proves every view that inherits from an edited one, with all edits together."""

    def __init__(self, binder: ProjectBinder, model: LookmlModel, texts: Mapping[str, str]) -> None:
        self._model, self._texts = model, texts
        self._baseline_of = cache(lambda key: baseline_of(binder, binder.project.models[key]))

    def placed(self, splices: list[Splice], may_edit_parents: bool) -> list[Splice]:
        """`splices` are the editor's, and may be for SQL that is only implied. Raises `CannotTell`."""
        result = [each for each in splices if not any(self._snippets_at(each))]
        edits: dict[tuple[Span, object], tuple[Queries, Snippet, list[Splice]]] = {}
        for splice in dict.fromkeys(splices):
            for variant, snippet in self._snippets_at(splice):
                own = edits.setdefault((snippet.place, snippet.slot[:3]), (variant, snippet, []))[2]
                own.append(splice._replace(text=_with_table_tag(splice.text, variant.aliases)))
        overrides = _Overrides(self._texts)
        for variant, snippet, own in edits.values():
            holder = self._holder(variant.owner, snippet) if may_edit_parents else variant.owner
            if not any(layer.span.holds(*snippet.place[:2]) for layer in holder.layers):
                overrides.add(holder, snippet, own)
            elif snippet.parameter:
                result += own
            else:
                result.append(with_parameters(snippet.block, [overrides.text(snippet, own)], self._text_of(snippet)))
            for heir in self._unaffected_heirs(holder, snippet, self._need(variant.owner, snippet)):
                overrides.add(heir, snippet, [])
        return [*result, *overrides.splices()]

    def _snippets_at(self, splice: Splice) -> Iterator[tuple[Queries, Snippet]]:
        for variant in self._model.variants if self._model.kind == "view" else ():
            for snippet in variant.snippets:
                path, start, end, *_ = snippet.sql.value_span
                if path == splice.path and start <= splice.start <= end:
                    yield variant, snippet

    def _text_of(self, snippet: Snippet) -> str:
        return self._texts[snippet.place.path]

    def _holder(self, view: Resolved, snippet: Snippet) -> Resolved:
        """The one that has the SQL, if all its heirs need the same edit; else the highest ancestor that needs it."""
        need, chain = self._need(view, snippet), [view]
        while parent := next((each for each in reversed(chain[-1].parents) if _has(each, snippet)), None):
            chain.append(parent)
        users = (each for each in self._heirs(chain[-1], snippet) if not self._model.is_only_parent(each))
        if all(self._need(each, snippet) == need for each in users):
            return chain[-1]
        holder = view
        for ancestor in (each for each in chain[1:] if not self._model.is_only_parent(each)):
            if self._need(ancestor, snippet) != need:
                break
            holder = ancestor
        return holder

    def _unaffected_heirs(self, view: Resolved, snippet: Snippet, need: Need) -> Iterator[Resolved]:
        """They have to keep the SQL as it was. An heir that needs another edit makes its own override."""
        for child in self._children(view, snippet):
            own = need if self._model.is_only_parent(child) else self._need(child, snippet)
            if own == need:
                yield from self._unaffected_heirs(child, snippet, need)
            elif not own:
                yield child

    def _heirs(self, view: Resolved, snippet: Snippet) -> list[Resolved]:
        found = {view.home: view}
        pending = [view]
        for each in pending:
            pending += [
                child for child in self._children(each, snippet) if found.setdefault(child.home, child) is child
            ]
        return list(found.values())

    def _children(self, view: Resolved, snippet: Snippet) -> Iterator[Resolved]:
        """Those that get the SQL from this view."""
        for model in self._model.called(set(self._model.layout.children.get(view.home.named, ()))):
            children = (each.owner for each in model.variants if any(p.home is view.home for p in each.owner.parents))
            yield from [child for child in children if _has(child, snippet)][:1]

    def _need(self, view: Resolved, snippet: Snippet) -> Need:
        """What happens to the columns that the SQL names, in this view's table. A derived table bridges most."""
        baseline, sql = self._baseline_of(view.home.key), snippet.sql.value.lower()
        passed = passed_by_star(baseline) if view.node.get("derived_table") else None
        return frozenset(
            (old, diff.successors.get(old), diff.expressions.get(old))
            for diff in baseline.diffs.values()
            for old in diff.old_names
            if has_word(sql, diff.leaf(old)) and (passed is None or old in passed)
        )


def passed_by_star(baseline: Baseline) -> set[str]:
    """The renamed columns that a derived table gives by `*` alone, if it is built anew for each query."""
    tables = (each.result for branch in baseline.branches for each in branch.own_statements if each.builds)
    fields = [field for table in tables for field in table.fields if baseline.history is RowHistory.NONE]
    renamed = [
        (field.origin.column, field.trail) for field in fields if field.origin and baseline.new_name(field.origin)
    ]
    return {column for column, _ in renamed} if all(star_of(step) for _, trail in renamed for step in trail) else set()


class _Overrides:
    """Parameters that views are given in place of those that they inherit."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._given: dict[Span, tuple[Node, dict[str, tuple[Node, dict[str, str]]]]] = {}  # by view, field and key

    def add(self, view: Resolved, snippet: Snippet, edits: list[Splice]) -> None:
        home = view.layers[0]
        fields = self._given.setdefault(home.span, (home, {}))[1]
        parameters = fields.setdefault(snippet.block.value, (snippet.block, {}))[1]
        parameters[snippet.slot[2]] = re.sub(
            r"\r?\n", newline_of(self._texts[home.span.path]), self.text(snippet, edits)
        )

    def text(self, snippet: Snippet, edits: list[Splice]) -> str:
        """The snippet's whole parameter, with these edits."""
        if snippet.parameter is None:
            return f"sql: {spliced(snippet.sql.value, edits)} ;;"
        path, start, end, *_ = snippet.parameter.span
        moved = [each._replace(start=each.start - start, end=each.end - start) for each in edits]
        return spliced(self._texts[path][start:end], moved)

    def splices(self) -> Iterator[Splice]:
        for home, fields in self._given.values():
            text = self._texts[home.span.path]
            for name, (field, parameters) in fields.items():
                own = [each for each in home.all(field.key) if each.value == name]
                given = list(parameters.values())
                yield with_parameters(
                    own[0] if own else home, given if own else [field_block(field, given, home, text)], text
                )


def _has(view: Resolved, snippet: Snippet) -> bool:
    return any((each.slot, each.place) == (snippet.slot, snippet.place) for each in field_snippets(view))


def _with_table_tag(sql: str, aliases: set[str]) -> str:
    """A join may give the view another alias, so a field calls it `${TABLE}`."""
    qualifier = "|".join(map(re.escape, aliases))
    return re.sub(rf"('(?:[^']|'')*')|(?<![\w.])(?:{qualifier})(?=\.)", lambda found: found[1] or TABLE, sql)
