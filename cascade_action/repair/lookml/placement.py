"""Where an edit to a field's SQL goes: into the view that has the SQL, or into an override in one that inherits it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cascade_action.repair.lookml.heirs import Heirs
from cascade_action.repair.lookml.insertions import with_field, with_parameters
from cascade_action.repair.lookml.queries import LookmlQueries
from cascade_action.repair.lookml.snippets import TABLE, Snippet
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.sql.editing.splices import Splice, newline_of, spliced, spliced_part
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import has_word
from cascade_action.util.groups import grouped

_Override = tuple[LookmlNode, LookmlNode, str]  # a view's own block, the field, and the parameter that it is given


class FieldPlacement:
    def __init__(self, variants: Sequence[LookmlQueries], heirs: Heirs, texts: Mapping[str, str]) -> None:
        self._variants = [each for each in variants if each.owner.home.kind == "view"]
        self._heirs, self._texts = heirs, texts

    def placed(self, splices: list[Splice], may_edit_parents: bool) -> list[Splice]:
        """`splices` are the editor's, and may be for SQL that is only implied. Raises `CannotTell`."""
        result = [each for each in splices if not any(self._snippets_at(each))]
        overrides: list[_Override] = []
        for variant, snippet, edits in self._by_parameter(splices):
            view, field = variant.owner, snippet.block
            holder = self._heirs.holder(view, snippet) if may_edit_parents else view
            if not any(layer.span.holds(snippet.place.path, snippet.place.start) for layer in holder.layers):
                overrides.append((holder.layers[0], field, self._parameter(snippet, edits)))
            elif snippet.parameter:
                result += edits
            else:
                result.append(with_parameters(field, [self._parameter(snippet, edits)], self._texts[field.span.path]))
            heirs = self._heirs.unaffected(holder, snippet, self._heirs.need(view, snippet))
            overrides += [(heir.layers[0], field, self._parameter(snippet, [])) for heir in heirs]
        return [*result, *self._written(overrides)]

    def leaves_unqualified(self, splices: list[Splice]) -> bool:
        """Whether they give a field a new name that nothing qualifies."""
        return any(
            not has_word(snippet.sql.value.lower(), "select")
            and not any(TABLE in each.text for each in edits)
            and any(not self._texts[each.path].endswith(".", 0, each.start) for each in edits)
            for _, snippet, edits in self._by_parameter(splices)
        )

    def _by_parameter(self, splices: list[Splice]) -> list[tuple[LookmlQueries, Snippet, list[Splice]]]:
        """A `case` is one parameter with several pieces of SQL."""
        found: dict[Span, tuple[LookmlQueries, Snippet, list[Splice]]] = {}
        for splice in dict.fromkeys(splices):
            for variant, snippet in self._snippets_at(splice):
                _, _, edits = found.setdefault(snippet.place, (variant, snippet, []))
                edits.append(splice._replace(text=_with_table_tag(splice.text, variant.aliases, snippet)))
        return list(found.values())

    def _snippets_at(self, splice: Splice) -> Iterator[tuple[LookmlQueries, Snippet]]:
        for variant in self._variants:
            for snippet in variant.snippets:
                span = snippet.sql.value_span
                if span.path == splice.path and span.start <= splice.start <= span.end:
                    yield variant, snippet

    def _parameter(self, snippet: Snippet, edits: list[Splice]) -> str:
        """The text of the whole parameter that holds the snippet, with these edits."""
        if snippet.parameter is None:
            return f"sql: {spliced(snippet.sql.value, edits)} ;;"
        path, start, end, *_ = snippet.parameter.span
        return spliced_part(self._texts[path], start, end, edits)

    def _written(self, overrides: list[_Override]) -> Iterator[Splice]:
        for group in grouped(((each[0].span, each[1].span), each) for each in overrides).values():
            view, field, _ = group[0]
            text = self._texts[view.span.path]
            given = list(dict.fromkeys(re.sub(r"\r?\n", newline_of(text), parameter) for _, _, parameter in group))
            yield with_field(view, field, given, text)


def _with_table_tag(sql: str, aliases: set[str], snippet: Snippet) -> str:
    """A join may give the view another alias, so a field calls it `${TABLE}`. A subquery's table keeps its name."""
    written = snippet.sql.value.lower()
    if has_word(written, "select") and any(has_word(written, alias.lower()) for alias in aliases):
        return sql
    qualifier = "|".join(map(re.escape, aliases))
    return re.sub(rf"('(?:[^']|'')*')|(?<![\w.])(?:{qualifier})(?=\.)", lambda found: found[1] or TABLE, sql)
