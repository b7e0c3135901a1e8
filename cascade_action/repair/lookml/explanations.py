"""Explains the text search's hits in a LookML file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cascade_action.repair.explanations import explain_models
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.resolution import FIELDS
from cascade_action.repair.lookml.syntax import LookmlNode, parse
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.limits import CannotTell

_FIELD = re.compile(r"\$\{[\w.:\s]+\}")
_SUBQUERY = re.compile(r"\b(?:from|join)\b", re.IGNORECASE)


def explained(binder: ProjectBinder, models: Sequence[LookmlModel], hits: Hits) -> Explanation:
    """`models` are those that have a part in the file. What is left is in SQL that none of them binds."""
    try:
        tree = parse(hits.path, hits.text)
        has_table = any(hits.diff.key in binder.diffs_read_by(binder.bind(model, BEFORE)) for model in models)
    except CannotTell:
        return Explanation()
    variants = [variant for model in models for variant in model.variants if variant.snippets]
    used = {snippet.sql.span for variant in variants for snippet in variant.snippets}
    merged = {layer.span for variant in variants for each in variant.owner.lineage() for layer in each.layers}
    fields = (field for block in tree.children if block.span in merged for field in block.all(*FIELDS, "join"))
    overridden = {node for field in fields for node in field.walk() if node.span not in used}
    over_fields = {node for each in tree.walk() if each.key == "explore_source" for node in each.walk()}
    sql = [node for node in tree.walk() if node.is_sql and node not in overridden and node not in over_fields]
    # An expression that names no changed column is not bound. The table's name can only be a qualifier there.
    expressions = (node for node in sql if node.span in used and not _SUBQUERY.search(node.value))
    harmless = (hits.offsets - _hits_in(sql, hits)) | (_hits_in(expressions, hits) - hits.columns)
    bound = explain_models(binder, models, hits)
    return replace(bound, explained=bound.explained | harmless, has_table=has_table)


def _hits_in(pieces: Iterable[LookmlNode], hits: Hits) -> set[int]:
    """Those in these pieces of SQL, but for the names of fields."""
    found = set[int]()
    for node in pieces:
        code, start = _FIELD.sub(lambda field: " " * len(field[0]), node.value), node.value_span.start
        found |= hits.offsets.intersection(start + word.start() for word in re.finditer(r"\w+", code))
    return found
