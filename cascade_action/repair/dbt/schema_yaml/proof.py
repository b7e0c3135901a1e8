"""Proves that edited YAML says about the changed tables what the original said before, and is otherwise the same.

It loads both texts as dbt does, with every alias and merge key resolved. It knows which places were meant to change,
and nothing of how they were edited.
"""

import csv
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cascade_action.repair.dbt.project.layout import as_mapping
from cascade_action.repair.dbt.schema_yaml.fragments import names_in
from cascade_action.repair.dbt.schema_yaml.mentions import Notation
from cascade_action.repair.documents import KeyPath, load_text
from cascade_action.sql.binding.statements import bind
from cascade_action.sql.binding.values import contents, meaning, open_relation
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff

ELSEWHERE = "it would change something else too"
# Any other key at the top of a file only holds anchors, and those count where they are used.
_SECTIONS = (
    *("sources", "models", "seeds", "snapshots", "analyses", "macros", "functions", "exposures", "groups", "vars"),
    *("tests", "data_tests", "unit_tests", "semantic_models", "metrics", "saved_queries", "on-run-start", "on-run-end"),
)
_SEMANTICS = ("entity", "dimension")


class IntendedChange(NamedTuple):
    notation: Notation
    diff: SchemaDiff
    implied: str | None = None  # what counted while the place had no value of its own


class YamlObjection(NamedTuple):
    keys: KeyPath  # in the original
    reason: str


def objections(
    before: str, after: str, intended: Mapping[KeyPath, IntendedChange], dialect: Dialect
) -> list[YamlObjection]:
    """The places at which the edited text is not as intended; none if the edit is proved."""
    try:
        was, now = (as_mapping(load_text(text)) for text in (before, after))
    except CannotTell as problem:
        return [YamlObjection((), problem.reason)]
    if was.keys() != now.keys():
        return [YamlObjection((), ELSEWHERE)]
    comparison = _Comparison(intended, dialect)
    return [found for key in _SECTIONS for found in comparison.of(was.get(key), now.get(key), (key,))]


def objection_to_text(was: object, now: object, intent: IntendedChange, dialect: Dialect) -> str:
    """Why a value does not name after the change the columns that it named before; empty if it does."""
    if not isinstance(now, str):
        return "YAML would not read the new value as text"
    try:
        is_same = _meaning(str(was), intent, dialect, is_after=False) == _meaning(now, intent, dialect, is_after=True)
    except CannotTell as problem:
        return problem.reason
    return "" if is_same else "it would not name the same columns"


class _Comparison:
    def __init__(self, intended: Mapping[KeyPath, IntendedChange], dialect: Dialect) -> None:
        self._intended = intended
        self._dialect = dialect
        self._parents = {keys[:length] for keys in intended for length in range(len(keys))}

    def of(self, was: Any, now: Any, keys: KeyPath) -> Iterator[YamlObjection]:
        intent = self._intended.get(keys)
        if intent is None:
            yield from self._parts(was, now, keys)
        elif intent.notation is Notation.COLUMN_LIST:
            yield from self._column_list(was, now or [], keys, intent.diff)
        elif intent.notation in (Notation.COLUMN, Notation.QUOTED_COLUMN):
            yield from self._column(dict(as_mapping(was)), dict(as_mapping(now)), keys, intent)
        elif intent.notation is Notation.KEYS:
            yield from _row(as_mapping(was), now, keys, intent.diff)
        elif reason := objection_to_text(intent.implied or was, now, intent, self._dialect):
            yield YamlObjection(keys, reason)

    def _parts(self, was: Any, now: Any, keys: KeyPath) -> Iterator[YamlObjection]:
        if was is None and keys in self._parents:
            was = {}
        if isinstance(was, dict) and isinstance(now, dict):
            for key in {**was, **now}:
                is_intended = (*keys, key) in self._intended or (*keys, key) in self._parents
                if is_intended or (key in was and key in now):
                    yield from self.of(was.get(key), now.get(key), (*keys, key))
                else:
                    yield YamlObjection((*keys, key), ELSEWHERE)
        elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
            for index, (ours, theirs) in enumerate(zip(was, now, strict=True)):
                yield from self.of(ours, theirs, (*keys, index))
        elif repr(was) != repr(now):
            yield YamlObjection(keys, ELSEWHERE)

    def _column_list(self, was: list[Any], now: Any, keys: KeyPath, diff: SchemaDiff) -> Iterator[YamlObjection]:
        """Only an entry whose column is gone, or is listed under its new name too, may be missing."""
        remaining = list(reversed(now)) if isinstance(now, list) else []
        names = set() if diff.reuses_names else set(map(_name_in, was))
        for index, entry in enumerate(was):
            old, new = _name_in(entry), diff.new_path(_name_in(entry)).lower()
            may_go = old in diff.drops or (new != old and new in names)
            if may_go and (*keys, index) not in self._intended and remaining[-1:] != [entry]:
                continue
            if not remaining:
                yield YamlObjection(keys, "another column would lose its entry")
                return
            yield from self.of(entry, remaining.pop(), (*keys, index))
        if remaining:
            yield YamlObjection(keys, "the list of columns would not be as intended")

    def _column(
        self, was: dict[str, Any], now: dict[str, Any], keys: KeyPath, intent: IntendedChange
    ) -> Iterator[YamlObjection]:
        diff, retype = intent.diff, intent.diff.retypes.get(_name_in(was))
        if not isinstance(now.get("name"), str):
            yield YamlObjection(keys, "YAML would not read the new name as text")
            return
        is_semantic = any(key in was for key in _SEMANTICS)
        if (
            is_semantic
            and was["name"] != now["name"]
            and self._dialect.needs_quotes(diff.stored(now["name"], self._dialect))
        ):
            yield YamlObjection(keys, "the semantic layer would use the new name without the quotes that it needs")
        old, new = (self._take_name(entry, intent.notation is Notation.QUOTED_COLUMN) for entry in (was, now))
        if old != new and (reason := objection_to_text(old, new, IntendedChange(Notation.SQL, diff), self._dialect)):
            yield YamlObjection(keys, reason)
        if retype and str(now.get("data_type")).lower().replace(" ", "") == str(retype.to).lower().replace(" ", ""):
            now["data_type"] = was.get("data_type")
        yield from self._parts(was, now, keys)

    def _take_name(self, entry: dict[str, Any], quotes_by_default: bool) -> str:
        """The SQL that dbt writes for a column. Its entity and dimension are given the names that dbt gives them."""
        name, quote = str(entry.pop("name", "")), entry.pop("quote", None)
        for key in entry.keys() & _SEMANTICS:
            entry[key] = {"name": name} | (as_mapping(entry[key]) or {"type": entry[key]})
        return self._dialect.quoted(name) if quote or (quote is None and quotes_by_default) else name


def _row(was: dict[Any, Any], now: Any, keys: KeyPath, diff: SchemaDiff) -> Iterator[YamlObjection]:
    kept = [
        (diff.new_path(str(key)).lower(), repr(value))
        for key, value in was.items()
        if str(key).lower() not in diff.drops
    ]
    got = [(key.lower() if isinstance(key, str) else "", repr(value)) for key, value in as_mapping(now).items()]
    if not isinstance(now, dict) or sorted(kept) != sorted(got):
        yield YamlObjection(keys, "its columns would not have the same values")


def _name_in(entry: object) -> str:
    return str(as_mapping(entry).get("name", "")).strip('"`[]').lower()


def _meaning(text: str, intent: IntendedChange, dialect: Dialect, is_after: bool) -> object:
    """What a text says on one side of the change, in a form that does not depend on what the columns are called."""
    diff = intent.diff

    def called(name: str) -> str:
        return (name if is_after else diff.new_path(name)).lower()

    match intent.notation:
        case Notation.NAME:
            return called(text)
        case Notation.CSV:
            header, _, rows = text.lstrip().partition("\n")
            return [called(cell.strip()) for cell in next(csv.reader([header], skipinitialspace=True))], rows
        case Notation.QUERY:
            bound = bind(text, dialect, lambda name: open_relation(meaning(name)))
            if len(bound.statements) != 1 or bound.unparsed:
                raise CannotTell(f"this cannot be read as {dialect.name}")
            result = bound.statements[0].result
            return result.rows, contents(result.entries), [called(field.name) for field in result.fields]
    is_one_name = not is_after and text.lower() in diff.renames and not diff.is_field(text)
    sql = dialect.quoted(text) if is_one_name or intent.notation is Notation.QUOTED else text
    return _with_meanings(sql, diff, dialect, is_after)


def _with_meanings(sql: str, diff: SchemaDiff, dialect: Dialect, is_after: bool) -> list[object]:
    """The text, with each changed column's meaning in place of its name."""
    parts: list[object] = []
    position = 0
    for start, end, name, is_quoted, column in names_in(sql, diff, dialect, is_after):
        is_renamed = is_after and column.origin is not None and column.origin.column in diff.renames
        is_in_case = column.any_case or dialect.fold(name, is_quoted) == column.name
        if is_renamed and not (is_in_case and (is_quoted or not dialect.needs_quotes(column.name))):
            raise CannotTell(f"{name} would not have the quotes or the letter case that it needs")
        parts += [sql[position:start], column.value.meaning]
        position = end
    return [*parts, sql[position:]]
