"""Explains the text search's hits in Python: those in SQL that was bound, and those in words for people.

Once each mention of the table is explained, the column's name can only be that of a result, so nothing is reported.
"""

import ast
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate

from cascade_action.model.change import Kind
from cascade_action.repair.explanations import explain_models
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.flow import Fate
from cascade_action.repair.python.code.library import names_sql_file
from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.pieces import LiteralId, TextPiece, expanded
from cascade_action.repair.python.code.program import StringUse
from cascade_action.repair.python.code.values import strings_in
from cascade_action.repair.python.literal_users import LiteralUsers
from cascade_action.repair.python.queries import LiteralRole, Queries, head_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import Name, Table
from cascade_action.sql.text import WORD
from cascade_action.util.groups import grouped

ModelOf = Callable[[LiteralId], Model | None]

_SENTENCE = re.compile(
    r"\s*(?!(?:select|from|(?:\w+ ){0,2}join|where|and|or|on|union|with|group|order|insert|update|delete|merge)\s)"
    r"(?:[a-z']+[,:]? ){3}",
    re.IGNORECASE,
)
_QUERY_WITHIN = re.compile(r"""["'(=]\s*select\b|\s--?[a-z]""", re.IGNORECASE)
_READ = re.compile(r"""\b(?:from|join)\s+([\w."`-]+)\Z""")
_LOOKUP = re.compile(r"""(?<![\w.])(\w+)\[["'](\w+)["']\]""")
_READS_PARAMS = re.compile(r"""params["']?\]?(?:\[|\.get\()""")


def explain_python(
    binder: ProjectBinder, queries: Queries, users: LiteralUsers, model_of: ModelOf, hits: Hits
) -> Explanation:
    """Raises `CannotTell` if the module cannot be followed."""
    explain = partial(_explanation, binder, queries, users, model_of, hits)
    found = explain(hits.tables)
    return found if hits.tables <= found.explained else explain(hits.offsets)


def _explanation(
    binder: ProjectBinder, queries: Queries, users: LiteralUsers, model_of: ModelOf, hits: Hits, wanted: frozenset[int]
) -> Explanation:
    """Only the literals at the `wanted` offsets are followed."""
    module = queries.program.module(hits.path)
    by_literal = grouped((module.literal_at(offset), offset) for offset in wanted)
    explained = {*_in_code(module, hits, by_literal.pop(None, [])), *_keys_of_own_dicts(module, hits)}
    heads, shared, table = set[LiteralId](), set[int](), hits.diff.name.table
    for node, offsets in by_literal.items():
        assert node
        role = queries.role(module.literals[node])
        pieces = [each.span for each in module.parts(node) if isinstance(each, TextPiece)]
        written = {offset for offset in offsets if any(span.holds(hits.path, offset) for span in pieces)}
        passed = role.having(Fate.PASSED, Fate.EXPOSED)
        if hits.change.kind is Kind.MOVE_TABLE:
            given = passed if passed and _is_only_for_sql(users, module.literals[node]) else []
        else:
            given = [use for use in passed if _is_bound_with_sql(use, module)]
        is_label = bool(passed) and all(_is_label(use, table) for use in passed)
        heads.update(role.queries)
        naming = (use for use in passed if use not in given and may_be_name(use, table))
        if role.doubt or not all(_names_other_tables(binder, hits, module.literals[node], use) for use in naming):
            shared |= written
        elif not role.queries and (given or _is_no_name(role) or is_label):
            explained |= written
    found = explain_models(binder, filter(None, map(model_of, sorted(heads))), hits)
    return replace(found, explained=frozenset((found.explained - shared) | explained), is_rest_unread=True)


def _in_code(module: PythonModule, hits: Hits, offsets: list[int]) -> Iterator[int]:
    """Comments, and variables of the module's own that are called like the table."""
    own = {node.id for node in module.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in module.nodes if isinstance(node, ast.arg)}
    for offset in offsets:
        start = hits.text.rfind("\n", 0, offset) + 1
        marks = (start + each.start() for each in re.finditer("#", hits.text[start:offset]))
        is_comment = not hits.text.startswith("# MAGIC", start) and not all(map(module.literal_at, marks))
        word, before = WORD.match(hits.text, offset), hits.text[start:offset]
        is_variable = before.endswith(("self.", "source=")) or (word and word[0] in own and not before.endswith("."))
        if is_comment or (offset in hits.tables and is_variable):
            yield offset


def _keys_of_own_dicts(module: PythonModule, hits: Hits) -> Iterator[int]:
    """The key in `names["orders"]`, if `names` is only ever a dict that is written here. Its value names the table."""
    lookups = [each for each in _LOOKUP.finditer(hits.text) if each.start(2) in hits.tables]
    for lookup in lookups:
        name, values = lookup[1], list[ast.expr | None]()
        for node in module.nodes:
            if isinstance(node, ast.arguments):
                pairs = zip([*node.posonlyargs, *node.args][::-1], node.defaults[::-1], strict=False)
                pairs_by_name = zip(node.kwonlyargs, node.kw_defaults, strict=True)
                values += (default for each, default in (*pairs, *pairs_by_name) if each.arg == name)
            elif isinstance(node, ast.Assign):
                values += (node.value for each in node.targets if getattr(each, "id", "") == name)
        stores = (node for node in module.nodes if isinstance(getattr(node, "ctx", None), ast.Store))
        count = sum(getattr(each, "id", "") == name for each in stores)
        count += sum(isinstance(each, ast.arg) and each.arg == name for each in module.nodes)
        if count and count == sum(isinstance(each, ast.Dict) for each in values):
            yield lookup.start(2)


def _is_no_name(role: LiteralRole) -> bool:
    """Whether it is only a message or a key. A constant that nothing here uses may be there for a framework."""
    if all(_is_sentence(use) for use in role.others):
        return bool(role.others)
    return bool(role.having(Fate.PROSE, Fate.KEY)) and all(map(_is_key_or_sentence, role.having(Fate.GLOBAL)))


def may_be_name(use: StringUse, table: str) -> bool:
    """Whether unknown code may take the string for this table, or find the table in it."""
    return not (_is_sentence(use) or _is_label(use, table))


def _names_other_tables(binder: ProjectBinder, hits: Hits, literal: LiteralId, use: StringUse) -> bool:
    """Whether the literal has the table's name only after another schema, as `f"from {LEGACY}.orders"` may."""
    text, table = use.text.lower(), hits.diff.name.table
    ends = zip(accumulate(len(piece.text) for piece in use.pieces), use.pieces, strict=True)
    own = [range(end - len(piece.text), end) for end, piece in ends if piece.literal == literal]
    mentions = re.finditer(rf"(?<!\w){re.escape(table)}(?!\w)", text)
    reads = [_READ.search(text, max(0, m.start() - 200), m.end()) for m in mentions if any(m.start() in r for r in own)]
    names = [Name.of(each[1]) for each in reads if each]
    is_default = any(piece.is_default for piece in use.pieces)
    is_another = all(name.has_schema and not binder.is_changed_by(hits.diff, Table(name)) for name in names)
    return 0 < len(names) == len(reads) and is_another and not is_default


def _is_label(use: StringUse, table: str) -> bool:
    """As `orders-chart` is, which a page makes from its own name."""
    return table in use.text.lower().split("-") and re.fullmatch(r"\w+(?:-\w+)+", use.text) is not None


def _is_key_or_sentence(use: StringUse) -> bool:
    return _is_sentence(use) or use.text in getattr(use.sink.value, "keys", ())


def _is_sentence(use: StringUse) -> bool:
    return bool(_SENTENCE.match(use.text)) and not _QUERY_WITHIN.search(use.text)


def _is_only_for_sql(users: LiteralUsers, literal: LiteralId) -> bool:
    """Then each of its templates says for itself whether it still names the table."""
    with suppress(CannotTell):
        return bool(users.keys(literal))
    return False


def _is_bound_with_sql(use: StringUse, module: PythonModule) -> bool:
    """Whether it is a value for SQL that is bound with it."""
    call = use.sink.call
    if call is None or use.sink.name not in airflow.TEMPLATE_VALUES:
        return False
    if call.last_name.lower() == "dag":
        return not _READS_PARAMS.search(module.code)
    given = (*call.arguments, *call.named.entries.values())
    strings = (string for value in given for string in strings_in(value))
    return any(names_sql_file(each) or any(map(head_of, expanded(each.parts))) for each in strings)
