"""The statements of a script that do not parse, name an old column, and have a hole where the table could be."""

import re
from collections.abc import Iterator
from contextlib import suppress

from cascade_action.model.patch import Leftover
from cascade_action.repair.placeholders.context import code_only
from cascade_action.repair.scripts.script import OPEN_TABLE, SqlScript
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN, Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.sql.text import has_word, words_of

_ALIAS = re.compile(r"\s+(?:as\s+)?(\w+)")
_BEFORE_TABLE = frozenset(("from", "join", "into", "update", "using"))

_Pieces = set[tuple[Span, str]]


def unparsed_reads(binder: ProjectBinder, script: SqlScript, diff: SchemaDiff) -> Iterator[Leftover]:
    with suppress(CannotTell):  # the engine reports that
        branches = binder.bind(script, BEFORE) if script.may_fill_in(diff) else []
        if not any(each.bound.unparsed for each in branches):
            return
        maps = script.source_maps(binder.warehouse_on(BEFORE), ())
        parsed = [_pieces(each, maps) for each in branches if not each.bound.unparsed]
        for branch in (each for each in branches if each.bound.unparsed):
            own = _pieces(branch, maps)
            for item in () if any(_adds_no_read(own, each, diff) for each in parsed) else branch.bound.unparsed:
                text = item.text.lower()
                names = [Name.of(each[1]) for each in OPEN_TABLE.finditer(text) if not _is_another(each, diff)]
                old = [each for each in sorted(diff.old_names) if has_word(text, each)]
                old = [each for each in old if each in diff.drops or not diff.is_followed_in(text, each)]
                if old and any(binder.is_changed_by(diff, Table(name)) for name in names):
                    reason = f"it may read {old[0]} of {diff.table} through a placeholder, but {item.reason}"
                    yield Leftover(script.path, maps.of(branch).line(item.offset), reason, diff.causes)


def _pieces(branch: BoundBranch, maps: SourceMaps) -> _Pieces:
    """Each stretch of its SQL that is more than comments, with where it is written."""
    code = code_only(branch.rendered.sql, branch.bound.dialect)
    return {(each.span, text) for each in maps.of(branch).regions if (text := code[each.start : each.end].strip())}


def _adds_no_read(unparsed: _Pieces, parsed: _Pieces, diff: SchemaDiff) -> bool:
    """Whether a branch is one that parses, and more text with no table and no old column: `{% else %} NO SUCH MODE`."""
    telling = (*_BEFORE_TABLE, *map(diff.leaf, diff.old_names))
    return parsed <= unparsed and all(words_of(text).isdisjoint(telling) for _, text in unparsed - parsed)


def _is_another(table: re.Match[str], diff: SchemaDiff) -> bool:
    """Whether a statement takes a column from a table, by its alias, that the changed one has never had."""
    text = table.string
    is_wrapped = text.endswith("(select * ", 0, table.start()) and text.startswith(")", table.end())
    alias = _ALIAS.match(text, table.end() + is_wrapped)
    if diff.before.has_more or not alias or len(re.findall(rf"\b{alias[1]}\b(?!\.)", text)) > 1:
        return False
    own = {each.name.lower().partition(".")[0] for each in (*diff.before.columns, *diff.columns_after())}
    taken = re.findall(rf"(?<![\w.]){alias[1]}\.([a-z]\w*+)(?![$(.])", text)
    return any(name not in own and UNKNOWN not in name for name in taken)
