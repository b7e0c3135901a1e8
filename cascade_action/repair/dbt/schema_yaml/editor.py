"""Edits one YAML file for one table's change, by offset, so that comments and layout stay."""

import json
import re
from collections.abc import Iterator

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from cascade_action.repair.documents import Document, child, items, pairs, scalar, walk
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import Splice, in_case_of, line_start, newline_of, removals
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at

# A quoted SQL string, a call of ref() or source(), or a word that is not a function's name.
_TOKEN = re.compile(r"""(?:ref|source|var)\([^)]*\)|'[^']*'|(?<![\w\\])(\w+)(?![\w(])""")
_READS_ANOTHER_TABLE = re.compile(r"\bselect\b.*\b(?:from|join)\s++(?!\{\{\s*this\b)", re.IGNORECASE | re.DOTALL)
_PLAIN_IN_YAML = re.compile(r"[A-Za-z_][\w.]*")
_YAML_WORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_TESTS = ("tests", "data_tests")
# Arguments of tests that hold values, words for people, or another table's columns.
_NOT_OUR_COLUMNS = re.compile(
    r"name|test_name|description|values?|value_set|tags|meta|severity|alias|schema|database|regex.*|like_.*|type"
    r"|datepart|period|to|to_condition|compare_.*|group|other_.*|column_type.*|data_type|granularity"
)


class Editor:
    def __init__(self, path: str, document: Document, diff: SchemaDiff, dialect: Dialect) -> None:
        self.splices: list[Splice] = []
        self.problems: list[CannotTell] = []
        self._path = path
        self._document = document
        self._text = document.text
        self._diff = diff
        self._dialect = dialect

    def columns(self, owner: Node) -> None:
        """A `columns:` list and all that hangs on it."""
        listed = child(owner, "columns")
        names = {scalar(column, "name").lower() for column in items(listed)}
        gone = []
        for column in items(listed):
            name = scalar(column, "name").strip('"`').lower()
            if self._document.is_shared(column) and not any(child(column, key) for key in (*_TESTS, "data_type")):
                continue  # a description that other tables share breaks no build, and is still right for them
            if name in self._diff.drops:
                gone.append(column)
                continue
            is_documented = self._diff.new_path(name).lower() in names and not self._diff.reuses_names
            if is_documented and self._diff.new_path(name) != name:
                gone.append(column)  # the new name has an entry of its own
                continue
            self._column(column, name)
        self._remove(owner, "columns", gone)

    def tests(self, owner: Node | None) -> None:
        for key in (*_TESTS, "constraints"):
            for test in items(child(owner, key)):
                if not isinstance(test, ScalarNode):  # which is only a test's name
                    self.expressions(test)
                for _, arguments in pairs(test):
                    self.compared(child(child(arguments, "arguments") or arguments, "compare_columns"))

    def compared(self, names: Node | None) -> None:
        """Columns that two tables must both have."""
        for node in _strings(names):
            if node.value.lower() in (*self._diff.renames, *self._diff.drops):
                reason = f"{node.value} changed in {self._diff.table}, and this test wants it in two tables"
                self.problems.append(CannotTell(reason, node.start_mark.line + 1))

    def expressions(self, node: Node | None) -> None:
        """Every name of a changed column in the strings below this node."""
        for text in _strings(node):
            if not _READS_ANOTHER_TABLE.search(text.value):
                self._expression(text)
            elif column := self._lagging(text.value):
                reason = f"{column} changed in {self._diff.table}, but in a subquery it may be another table's"
                self.problems.append(CannotTell(reason, text.start_mark.line + 1))

    def name(self, node: Node | None) -> None:
        """A value that is exactly a column's name."""
        if not isinstance(node, ScalarNode):
            return
        written = node.value.strip('"`')
        new = self._diff.new_path(written)
        if written.lower() in self._diff.drops:
            self._needs_person(node, written)
        elif new != written:
            new = in_case_of(written, new)
            start, end = self._document.span(node)
            start = self._text.find(written, start, end)
            is_safe = node.style or (_PLAIN_IN_YAML.fullmatch(new) and new.lower() not in _YAML_WORDS)
            self._put(node, start, start + len(written), self._escaped(node, new) if is_safe else json.dumps(new))

    def override(self, table: Node, keys: tuple[str, ...], inherited: Node | None, in_config: bool) -> None:
        """Gives one table its own value of a setting that all tables of its source share."""
        if not isinstance(inherited, ScalarNode):
            return
        for word in re.findall(r"\w+", inherited.value):
            if word.lower() in self._diff.drops or (word.lower() in self._diff.renames and len(keys) > 1):
                reason = f"{word} changed in {self._diff.table}, which needs a {' '.join(keys)} of its own"
                self.problems.append(CannotTell(reason, inherited.start_mark.line + 1))
                return
        value = _TOKEN.sub(self._renamed_token, inherited.value)
        config, name = child(table, "config"), child(table, "name")
        if value == inherited.value or name is None:
            return
        value = value if _PLAIN_IN_YAML.fullmatch(value) else json.dumps(value)
        if in_config and isinstance(config, MappingNode) and config.value:
            start = self._document.span(config.value[0][0])[0]
            gap = ", " if _is_flow(config) else newline_of(self._text) + " " * config.value[0][0].start_mark.column
            self._put(config, start, start, f"{keys[0]}: {value}{gap}")
        elif in_config and config is None:
            self._add_entry(table, name, "config", f"{{{keys[0]}: {value}}}")
        else:
            self._add_entry(table, name, keys[0], value)

    def _renamed_token(self, token: re.Match[str]) -> str:
        new = self._diff.renames.get((token[1] or "").lower())
        return self._in_sql(token[1], new) if new else token[0]

    def named_expression(self, node: Node) -> None:
        """An entity, dimension or measure. Metrics use its name, so that stays and `expr` gives the column."""
        name = child(node, "name")
        if child(node, "expr") is not None:
            self.expressions(child(node, "expr"))
        elif isinstance(name, ScalarNode) and name.value.lower() in self._diff.drops:
            self._needs_person(name, name.value)
        elif isinstance(name, ScalarNode) and (new := self._diff.renames.get(name.value.lower())):
            sql = self._in_sql(name.value, new)
            self._add_entry(node, name, "expr", sql if _PLAIN_IN_YAML.fullmatch(sql) else json.dumps(sql))

    def fixture(self, node: Node | None) -> None:
        """The rows of a unit test."""
        rows = child(node, "rows")
        for row in items(rows):
            gone = [(key, value) for key, value in pairs(row) if str(key.value).lower() in self._diff.drops]
            for key, value in pairs(row):
                if (key, value) not in gone:
                    self.name(key)
            self._remove_entries(row, gone)
        if isinstance(rows, ScalarNode):
            start, end = self._document.span(rows)
            header = next((line for line in rows.value.splitlines() if line.strip()), "")
            is_csv = scalar(node, "format") == "csv"
            self._expression(rows, self._text.find(header, start, end) + len(header) if is_csv else end)

    def _lagging(self, sql: str) -> str:
        """An old name in SQL that does not have the new one yet."""
        words = {word.lower() for word in _TOKEN.findall(sql)}
        old = {name for name, new in self._diff.renames.items() if new.lower() not in words}
        return min(words & (old | self._diff.drops), default="")

    def _column(self, column: Node, name: str) -> None:
        self.name(child(column, "name"))
        self.tests(column)
        new, retype = self._diff.renames.get(name), self._diff.retypes.get(name)
        has_tests = any(child(column, key) for key in _TESTS)
        is_quoted = child(column, "quote") or scalar(column, "name")[:1] in ('"', "`")
        if new and has_tests and not is_quoted and self._needs_quotes(new) and (key := child(column, "name")):
            self._add_entry(column, key, "quote", "true")
        data_type = child(column, "data_type")
        if (
            retype
            and retype.to
            and isinstance(data_type, ScalarNode)
            and _squeezed(data_type.value) != _squeezed(retype.to)
        ):
            start, end = self._document.span(data_type)
            text = retype.to.upper() if data_type.value.isupper() else retype.to.lower()
            is_safe = re.fullmatch(r"[\w (),<>]+", text) and not ("," in text and _is_flow(column))
            self._put(data_type, start, end, text if is_safe and not data_type.style else json.dumps(text))

    def _expression(self, node: ScalarNode, end: int | None = None) -> None:
        start, stop = self._document.span(node)
        if node.style in ("'", '"'):
            start, stop = start + 1, stop - 1
        for token in _TOKEN.finditer(
            self._text.replace("''", "'\0") if node.style == "'" else self._text, start, end or stop
        ):
            word = (token[1] or "").lower()
            path = self._path_to(token, start)
            if path in self._diff.drops:
                self._needs_person(node, token[1])
            elif new := self._diff.renames.get(path):
                is_quoted = self._text[token.start() - 1] in '"`' and token.start() > start
                sql = in_case_of(token[1], new) if is_quoted else self._in_sql(token[1], new)
                if not node.style and token.start() == start and not sql[0].isalnum() and sql[0] != "_":
                    self._put(node, start, stop, json.dumps(sql + node.value[len(word) :]))
                else:
                    self._put(node, *token.span(), self._escaped(node, sql))

    def _path_to(self, token: re.Match[str], start: int) -> str:
        """The word, after the structs that hold it. Any other qualifier is taken for the table's."""
        lead = re.search(r"[\w.]*\Z", self._text[max(start, token.start() - 200) : token.start()])
        parts = f"{lead[0] if lead else ''}{token[1] or ''}".lower().split(".")
        columns = {column.name.lower() for column in self._diff.before.columns}
        return ".".join(parts[next((index for index, part in enumerate(parts) if part in columns), -1) :])

    def _needs_quotes(self, name: str) -> bool:
        return self._dialect.needs_quotes(self._diff.stored(name, self._dialect))

    def _in_sql(self, written: str, new: str) -> str:
        if not self._needs_quotes(new):
            return in_case_of(written, new)
        return self._dialect.quoted(self._diff.stored(new, self._dialect) if self._dialect.quotes_keep_case else new)

    def _escaped(self, node: ScalarNode, text: str) -> str:
        if node.style == '"':
            return json.dumps(text, ensure_ascii=False)[1:-1]
        return text.replace("'", "''") if node.style == "'" else text

    def _add_entry(self, mapping: Node, after: Node, key: str, value: str) -> None:
        end = self._document.span(after)[1]
        if _is_flow(mapping):
            self._put(after, end, end, f", {key}: {value}")
            return
        line_end = end + len(re.split(r"[\r\n]", self._text[end : end + 10_000], maxsplit=1)[0])
        indent = " " * mapping.value[0][0].start_mark.column
        self._put(after, line_end, line_end, f"{newline_of(self._text)}{indent}{key}: {value}")

    def _remove(self, owner: Node, key: str, gone: list[Node]) -> None:
        listed = child(owner, key)
        if gone and len(gone) == len(items(listed)):
            self._remove_entries(owner, [pair for pair in pairs(owner) if pair[1] is listed])
        elif gone and _is_flow(listed):
            self.splices += removals(self._path, self._text, map(self._document.span, gone))
        else:
            for node in gone:
                dash = self._text.rfind("-", 0, self._document.span(node)[0])
                self._put(node, line_start(self._text, dash), self._line_end(node), "")

    def _remove_entries(self, mapping: Node, gone: list[tuple[Node, Node]]) -> None:
        spans = [(self._document.span(key)[0], self._document.span(value)[1]) for key, value in gone]
        if _is_flow(mapping):
            self.splices += removals(self._path, self._text, spans)
            return
        kept = [self._document.span(key)[0] for key, value in pairs(mapping) if (key, value) not in gone]
        for (key, value), (start, _) in zip(gone, spans, strict=True):
            if not self._text[line_start(self._text, start) : start].strip():
                self._put(key, line_start(self._text, start), self._line_end(value), "")
            elif kept:  # it shares its line with the item's dash
                self._put(key, start, kept[0], "")
            else:
                self._needs_person(key, str(key.value))

    def _line_end(self, node: Node) -> int:
        """The end of the line on which a node's last value ends."""
        seen = set()
        while not isinstance(node, ScalarNode) and node.value and not _is_flow(node) and id(node) not in seen:
            seen.add(id(node))
            key, last = node.value[-1] if isinstance(node, MappingNode) else (node, node.value[-1])
            is_alias = self._document.span(last)[0] < self._document.span(key)[0]
            if is_alias:
                return self._document.span(node)[1] - node.end_mark.column
            node = last
        end = len(self._text[: self._document.span(node)[1]].rstrip())
        return self._text.find("\n", end) + 1 or len(self._text)

    def _put(self, node: Node, start: int, end: int, text: str) -> None:
        if start < 0 or self._document.is_shared(node):
            reason = f"this names a changed column of {self._diff.table}, but through an anchor that others share"
            self.problems.append(CannotTell(reason, node.start_mark.line + 1))
        else:
            self.splices.append(Splice(self._path, start, end, text))

    def _needs_person(self, node: Node, name: str) -> None:
        start, end = self._document.span(node)
        line = line_at(self._text, max(start, self._text.find(name, start, end)))
        self.problems.append(CannotTell(f"{self._diff.table}.{name} was dropped, and is named here", line))


def _strings(node: Node | None) -> Iterator[ScalarNode]:
    return (each for each in walk(node, _may_name_our_columns) if isinstance(each, ScalarNode))


def _may_name_our_columns(mapping: Node, key: str) -> bool:
    is_other_end = key in ("field", "to_columns") and child(mapping, "to") is not None
    return not is_other_end and not _NOT_OUR_COLUMNS.fullmatch(key)


def _is_flow(node: Node | None) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and bool(node.flow_style)


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())
