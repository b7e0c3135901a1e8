"""Explains the text search's hits in dbt's YAML, apart from the code that edits it.

A hit is explained if it is prose, a name that the YAML itself gives, or part of another table's entry. Where the
subject is the changed table, any key that is not listed here may hold one of its columns.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import dropwhile

from yaml import MappingNode, Node, ScalarNode

from cascade_action.model.change import Kind, Overlap
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import SETTINGS_FILES, Package
from cascade_action.repair.documents import Document, child, items, pairs, scalar
from cascade_action.repair.explanations import SQL_STATEMENT
from cascade_action.repair.format import Explanation, Hits
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Table

# Keys whose values are words for people, data, settings of dbt's own, or names in the semantic layer.
_NO_COLUMNS = re.compile(
    r"description|label|docs|tags|owner|url|group|grants|access|test_name|values?|value_set|regex\w*|like_\w+"
    r"|alias|identifier|schema|database|dataset|project|loader|materialized|severity|format|fixture"
    r"|\w*type|\w*granularity|period|datepart|agg|agg_time_dimension|primary_entity|non_additive_dimension"
    r"|input_\w+|numerator|denominator"
)
_OF_OTHER_TABLE = re.compile(r"field|to_\w+|compare_(?!columns)\w+|other_\w+")  # in a test that names a second table
_OF_OWN_TABLE = re.compile(r"column_name|columns|from_\w+|config|where|expression|group_by|row_condition")
_NAMED_AFTER_COLUMN = ("columns", "entities", "dimensions", "measures")  # unless an `expr` gives the column
_COLUMNS_AS_KEYS = ("rows", "column_types")
_NOT_BY_SCALAR = ("tests", "data_tests", "rows")  # where a string is a test's name, or data
_ONE_TABLE = re.compile(r"[{\s]*(?:(ref|source)\s*\(.*\)|[\w.\"`-]+)[}\s]*", re.DOTALL)
_OF_METRICS = ("derived", "ratio", "cumulative", "conversion")  # types of metric that are made of other metrics
# The text before a word that is in a comment, or is the name of a var or of something in the semantic layer.
_BEFORE_NO_COLUMN = re.compile(r"(?:--|\A[|>])[^\n]*\Z|\b(?:(?:env_)?var|entity|(?:time)?dimension|metric)\(\W+\Z")
_SQL_WORD = r"(?:select|from|where|case|when|then|else|end|and|or|not|is|in|as|by|on|like|between|distinct|null\w*)"
# Nothing but words, three of them in a row that no SQL would have.
_PROSE = re.compile(rf"(?=.*?(?:\b(?!{_SQL_WORD}\b)\w+(?: |\W*\Z)){{3}})[\w\s.,:;!?'-]*", re.IGNORECASE | re.DOTALL)
_LOADED_AT = ("loaded_at_field", "loaded_at_query")  # either replaces both
_BUILT = ("models", "seeds", "snapshots")


def explain_yaml(inventory: Inventory, binder: ProjectBinder, package: Package, hits: Hits) -> Explanation:
    try:
        walk = _YamlWalk(inventory, binder, package, hits, Document(hits.text))
    except CannotTell:
        return Explanation()
    left = walk.unexplained()
    if not hits.change.column:
        return Explanation(hits.tables - left)
    return Explanation(hits.columns - left, has_table=walk.has_table)


class _YamlWalk:
    """`is_ours` always says whether a bare column's name, at that place, is one of the changed table."""

    def __init__(
        self, inventory: Inventory, binder: ProjectBinder, package: Package, hits: Hits, document: Document
    ) -> None:
        self._inventory, self._binder, self._package = inventory, binder, package
        self._hits, self._document = hits, document
        self._tables, self._offsets = sorted(hits.tables), sorted(hits.offsets)
        self._seen: set[tuple[int, bool]] = set()  # anchors can repeat a node without end
        self.has_table = False

    def unexplained(self) -> set[int]:
        change, is_project = self._hits.change, self._hits.path.rpartition("/")[2] in SETTINGS_FILES
        read = self._project_section if is_project else self._section
        nodes = [node for key, value in pairs(self._document.root) for node in read(str(key.value), value)]
        is_gone = change.kind in (Kind.RENAME, Kind.DROP) and change.overlap is not Overlap.BEGINS
        if not (change.certain and is_gone):  # only SQL can feel any other change
            nodes = [node for node in nodes if SQL_STATEMENT.search(node.value)]
        found = ((node, offset) for node in nodes for offset in self._within(node, self._offsets))
        return {offset for node, offset in found if offset in self._hits.tables or self._may_be_column(node, offset)}

    def _may_be_column(self, node: Node, offset: int) -> bool:
        """Not in a comment or a string of SQL, nor a field of another struct."""
        before = self._hits.text[self._document.span(node)[0] : offset].lower()
        if isinstance(node, ScalarNode) and node.style == "'":
            before = before[1:].replace("''", "'")
        is_string = before.count("'") % 2 == 1 and before.count("{{") == before.count("}}")
        if is_string or _BEFORE_NO_COLUMN.search(before):
            return False
        written = re.split(r"[^\w.]", before)[-1].split(".")[:-1]
        columns = {column.name.lower() for column in self._hits.diff.before.columns}
        structs = list(dropwhile(lambda part: part not in columns, written))
        return structs == self._hits.change.column.lower().split(".")[:-1]

    def _section(self, section: str, node: Node) -> Iterator[Node]:
        for entry in items(node) or [node]:
            if section == "sources":
                yield from self._source(entry)
            elif section in _BUILT:
                yield from self._built_table(entry)
            elif section == "unit_tests":
                for given in items(child(entry, "given")):
                    yield from self._walk(given, is_ours=False)
                yield from self._walk(child(entry, "expect"), self._builds_table(scalar(entry, "model")))
            else:
                yield from self._walk(entry, is_ours=False)

    def _source(self, source: Node) -> Iterator[Node]:
        for table in items(child(source, "tables")):
            is_ours = self._is_changed(
                self._inventory.source(scalar(source, "name"), scalar(table, "name"), self._package)
            )
            yield from self._walk(table, is_ours)
            for key, value in (*pairs(source), *pairs(child(source, "config"))):
                instead = _LOADED_AT if key.value in _LOADED_AT else [key.value]
                is_overridden = any(child(table, each) or child(table, "config", each) for each in instead)
                if key.value not in ("name", "tables", "config") and not is_overridden:
                    yield from self._walk(value, is_ours, str(key.value))

    def _built_table(self, entry: Node) -> Iterator[Node]:
        name, versions = scalar(entry, "name"), items(child(entry, "versions"))
        changed = [self._builds_table(name, scalar(version, "v")) for version in versions]
        for version, is_ours in zip(versions, changed, strict=True):
            yield from self._walk(version, is_ours)
        for key, value in pairs(entry):
            if key.value not in ("name", "versions"):
                yield from self._walk(value, any(changed) if versions else self._builds_table(name), str(key.value))

    def _project_section(self, section: str, node: Node, is_ours: bool = False) -> Iterator[Node]:
        """Settings lie below the names of their folders and tables. A var that models use is bound in those."""
        is_ours = is_ours or (section == "vars" and self._names_table(node))
        for key, value in pairs(node):
            name = str(key.value)
            if section == "vars" and name != self._package.name and self._inventory.search.using([name]):
                continue
            if isinstance(value, MappingNode) and not name.startswith("+") and name not in _COLUMNS_AS_KEYS:
                is_source = section == "sources" and any(
                    self._is_changed(each.table) for each in self._inventory.sources_called(name)
                )
                is_table = is_source or (section in _BUILT and self._builds_table(name))
                yield from self._project_section(section, value, is_ours or is_table)
            else:
                yield from self._walk(value, is_ours, name)
        if not isinstance(node, MappingNode):
            yield from self._walk(node, is_ours, section)

    def _walk(self, node: Node | None, is_ours: bool, key: str = "") -> Iterator[Node]:
        """The scalars that may name the column. `key` is the one that the node lies under."""
        key = key.removeprefix("+")
        if node is None or _NO_COLUMNS.fullmatch(key) or (id(node), is_ours) in self._seen:
            return
        self._seen.add((id(node), is_ours))
        if isinstance(node, ScalarNode):
            is_sql = self._within(node, self._tables) and SQL_STATEMENT.search(node.value)
            if is_sql or (is_ours and key not in _NOT_BY_SCALAR and not _PROSE.fullmatch(node.value)):
                yield node
        elif not isinstance(node, MappingNode):
            for item in items(node):
                yield from self._walk(item, is_ours, key)
        elif key in _COLUMNS_AS_KEYS:
            table, column = self._hits.diff.table, self._hits.change.column
            is_about_file = key == "column_types" and self._inventory.seed_file_has(table, column)
            yield from (name for name, _ in pairs(node) if is_ours and not is_about_file)
        else:
            yield from self._mapping(node, is_ours, key)

    def _mapping(self, node: Node, is_ours: bool, under: str) -> Iterator[Node]:
        names_table, kind = self._names_table(node), scalar(node, "type")
        has_second_table = any(re.search(r"\b(ref|source)\s*\(", each.value) for each in _table_names(node))
        is_documentation = under == "columns" and all(key.value in ("name", "description") for key, _ in pairs(node))
        names_column = under in _NAMED_AFTER_COLUMN and child(node, "expr") is None and not is_documentation
        for key, value in pairs(node):
            name = str(key.value)
            if (name == "name" and not names_column) or (name == "expr" and kind in _OF_METRICS):
                continue
            if (name, kind) == ("expression", "foreign_key"):  # `raw.orders (user_id)`
                yield from self._walk(value, bool(self._within(value, self._tables)), name)
            elif has_second_table and _OF_OTHER_TABLE.fullmatch(name):
                yield from self._walk(value, names_table, name)
            else:
                yield from self._walk(value, is_ours or (names_table and not _OF_OWN_TABLE.fullmatch(name)), name)

    def _names_table(self, mapping: Node) -> bool:
        """Whether one of its values may be the changed table, as in `to: ref('orders')`."""
        return any(self._within(node, self._tables) for node in _table_names(mapping))

    def _builds_table(self, name: str, version: str = "") -> bool:
        table = self._inventory.ref(name, self._package, None, version)
        return table.is_built and self._is_changed(table)

    def _is_changed(self, table: Table) -> bool:
        found = self._binder.diff_of(table)
        is_changed = found is not None and not found.is_any_table
        self.has_table |= is_changed
        return is_changed

    def _within(self, node: Node, offsets: list[int]) -> list[int]:
        start, end = self._document.span(node)
        return offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]


def _table_names(mapping: Node) -> Iterator[Node]:
    """Its values, or the items of those, that are nothing but a name or a call."""
    for key, value in pairs(mapping):
        if key.value != "name" and not _NO_COLUMNS.fullmatch(str(key.value)):
            nodes = items(value) or [value]
            yield from (node for node in nodes if isinstance(node, ScalarNode) and _ONE_TABLE.fullmatch(node.value))
