"""Explains the text search's hits in a LookML file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cascade_action.repair.explanations import explain_models
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.resolution import FIELDS
from cascade_action.repair.lookml.syntax import Node, parse
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell

_FIELD_OR_TEST = re.compile(
    r"\$\{[\w.\s]+\}|\{%-?\s*(?:if|elsif|unless|case|when|condition|parameter|date_\w+)\b.*?%\}", re.S
)


def explained(binder: ProjectBinder, models: Sequence[LookmlModel], hits: Hits) -> Explanation:
    """`models` are those that have a part in the file. A hit in SQL that none of them binds is not explained."""
    try:
        tree = parse(hits.path, hits.text)
        used = {each.sql.span for model in models for variant in model.variants for each in variant.snippets}
        blocks = {
            layer.span
            for m in models
            for v in m.variants
            if v.snippets
            for e in v.owner.lineage()
            for layer in e.layers
        }
    except CannotTell:
        return Explanation()
    overridden = {
        node.span
        for block in tree.children
        for field in (block.all(*FIELDS, "join") if block.span in blocks else ())
        for node in field.walk()
        if node.span not in used
    }
    in_sql = {
        offset for node in tree.walk() if node.is_sql and node.span not in overridden for offset in _in(node, hits)
    }
    bound = explain_models(binder, models, hits)
    return replace(bound, explained=bound.explained | (hits.offsets - in_sql) | _bare_table_names(tree, used, hits))


def _in(sql: Node, hits: Hits) -> Iterator[int]:
    """Those in a piece of SQL, but for the names of fields."""
    start, end = sql.value_span.start, sql.value_span.end
    offsets = [offset for offset in hits.offsets if start <= offset < end]
    names = [range(*found.span()) for found in _FIELD_OR_TEST.finditer(hits.text, start, end)] if offsets else []
    return (offset for offset in offsets if not any(offset in name for name in names))


def _bare_table_names(tree: Node, used: set[object], hits: Hits) -> set[int]:
    """A table's name as a qualifier or a word, in SQL that has no FROM and so is not bound unless it names a column."""
    plain = (
        node for node in tree.walk() if node.span in used and not re.search(r"\b(?:from|join)\b", node.value, re.I)
    )
    return {offset for node in plain for offset in _in(node, hits)} - hits.columns
