"""Gives a frame its old columns straight after the read, so that the code after it needs nothing."""

import ast
import re
from collections.abc import Iterator

from cascade_action.repair.python.code.module import FunctionNode
from cascade_action.repair.python.frames.reads import Library, keyword_of, name_of, parents_in, string_of
from cascade_action.repair.python.frames.site import ReadSite
from cascade_action.repair.python.frames.usage import Usage, UsageFinder
from cascade_action.repair.python.frames.writes import is_written_back
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.text import has_word

_FUNCTIONS = {Library.SPARK: "pyspark.sql.functions", Library.POLARS: "polars"}


class FrameBridge:
    def __init__(self, site: ReadSite, dialect: Dialect) -> None:
        self._site, self._dialect = site, dialect
        self._diff, self._read, self._library = site.diff, site.read, site.read.library
        columns = {each.name.lower() for each in site.diff.before.columns}
        self._finder = UsageFinder(
            site.program, site.module, site.read, columns, lambda name: bool(self._importers(name))
        )
        self._renames: dict[str, str] = {}  # new to old
        self._steps: list[str] = []  # further methods

    def propose(self) -> None:
        """Adds to the site's edits and problems."""
        site = self._site
        for column in site.changed:
            if not self._is_left_out(column) and not self._end_overlap(column):
                self._column(column)
        code = "".join((*self._renaming(self._renames), *self._steps))
        if code:
            site.append(self._read.node, code + self._alias())

    def _column(self, column: str) -> None:
        site, diff = self._site, self._diff
        old, new = diff.columns[column], diff.successors.get(column)
        if diff.is_field(column):
            old, new = old.rpartition(".")[2], None
        usage = self._finder.usage(*filter(None, (old, new)))
        usage.named |= {name: node for name in (old, new or old) for node in self._within_read(name)}
        used = usage.named.get(old) or usage.may_be_named.get(old) or usage.whole or usage.lost
        if diff.is_field(column):
            parent = self._finder.usage(diff.columns[column].partition(".")[0])
            if used or (parent.named and column in diff.successors and not self._has_word(diff.successors[column])):
                site.report(column, "this frame may use that field, which no rename of a column gives back", used)
        elif new and (used or usage.shown or usage.removed or new in usage.may_be_named):
            self._renamed(column, old, new, usage)
        elif used and column in diff.expressions:
            self._derived(column, old, usage)
        elif used and not new:
            how = "uses it" if old in usage.named else "may use it" if old in usage.may_be_named else "is passed on"
            site.report(column, f"here a frame of that table {how}", used)
        if new and column in diff.retypes and diff.retypes[column].breaking and (used or new in usage.named):
            site.report(column, f"it has the type {diff.retypes[column].to}, which this frame may not expect", used)

    def _renamed(self, column: str, old: str, new: str, usage: Usage) -> None:
        site, diff = self._site, self._diff
        if diff.reuses_names:
            site.report(column, "as one column takes another's name, this frame cannot show which it is written for")
        elif new in usage.named:
            if old in usage.named and column not in diff.overlapping and not usage.is_made_in_place:
                site.report(column, "this frame is used under both names", usage.named[old])
        elif old not in usage.named and (new in usage.may_be_named or (usage.lost and self._has_word(new))):
            place = usage.may_be_named.get(new) or usage.lost
            site.report(column, f"Cascade cannot tell whether the code that gets this frame uses {new} already", place)
        elif self._library is Library.SPARK and _has_string(site, rf"\w`?\.`?{_qualified(site, re.escape(old))}\b"):
            site.report(column, "this file qualifies it by its schema, which a renamed column does not answer to")
        elif not self._is_declined(column, usage) and self._edit_within_read(column, old, new):
            if column not in diff.overlapping:
                self._renames[new] = old
            elif code := self._coalescing(old, new):
                self._steps.append(code)
            else:
                site.report(column, f"this frame needs coalesce({new}, {old}), for which the file imports nothing")
                return
            site.bridged.append(column)

    def _derived(self, column: str, old: str, usage: Usage) -> None:
        site, expression = self._site, self._diff.expressions[column]
        if self._library is not Library.SPARK or self._dialect.grammar not in ("spark", "databricks"):
            site.report(
                column, f"this frame needs {expression} in its place, which is not in {self._library.value}'s SQL"
            )
        elif usage.whole or usage.lost or any(self._within_read(old)):
            reason = f"this frame needs {expression} in its place, and its columns' order may count where it goes"
            site.report(column, reason, usage.whole or usage.lost)
        else:
            name = old if old.isidentifier() else self._dialect.quoted(old)
            self._steps.append(f".selectExpr({site.quoted('*')}, {site.quoted(f'{expression} as {name}')})")
            site.bridged.append(column)

    def _end_overlap(self, column: str) -> bool:
        """Puts a rename in place of the `coalesce` that was written when a loader began the change."""
        site, parents = self._site, parents_in(self._site.module)
        old, new = self._diff.columns[column], self._diff.ended.get(column)
        code = self._coalescing(old, new) if new else ""
        last: ast.AST | None = self._read.node
        for _ in range(4):  # two methods, each an attribute and a call
            last = parents.get(last) if last else None
        if not (new and code and isinstance(last, ast.Call)):
            return False
        if ast.unparse(last) != ast.unparse(ast.parse(ast.unparse(self._read.node) + code)):
            return False
        span = site.module.span(last)._replace(start=site.module.span(self._read.node).end)
        site.replace(span, "".join(self._renaming({new: old})))
        site.bridged.append(column)
        return True

    def _renaming(self, renames: dict[str, str]) -> Iterator[str]:
        site = self._site
        if self._library is Library.SPARK:  # `withColumnsRenamed` needs Spark 3.4
            yield from (f".withColumnRenamed({site.quoted(new)}, {site.quoted(old)})" for new, old in renames.items())
        elif renames:
            yield f".rename({'columns=' * (self._library is Library.PANDAS)}{{{site.mapping(renames)}}})"

    def _coalescing(self, old: str, new: str) -> str:
        function = next(self._imported(f"{_FUNCTIONS.get(self._library)}.coalesce"), None)
        old, new = self._site.quoted(old), self._site.quoted(new)
        if function and self._library is Library.SPARK:
            return f".withColumn({old}, {function}({new}, {old})).drop({new})"
        return f".with_columns({function}({new}, {old}).alias({old})).drop({new})" if function else ""

    def _imported(self, dotted: str) -> Iterator[str]:
        """The ways in which code at the read can spell this name."""
        for node in self._site.module.tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom) and node.lineno < self._read.node.lineno:
                for each in node.names:
                    whole = f"{node.module}.{each.name}" if isinstance(node, ast.ImportFrom) else each.name
                    if f"{dotted}.".startswith(f"{whole}."):
                        yield (each.asname or each.name) + dotted.removeprefix(whole)
                    elif whole == dotted.rpartition(".")[0] + ".*":
                        yield dotted.rpartition(".")[2]

    def _alias(self) -> str:
        """In Spark, a column that is renamed no longer answers to `orders.user_id`."""
        site, table = self._site, self._diff.name.table
        columns = "|".join((r"\*", *(re.escape(each) + r"\b" for each in site.bridged)))
        is_qualified = self._library is Library.SPARK and has_qualifier(site, columns)
        return f".alias({site.quoted(table)})" if is_qualified else ""

    def _within_read(self, name: str) -> Iterator[ast.expr]:
        """The strings of the read's own options that name a column."""
        strings = (each for each in ast.walk(self._read.node) if isinstance(each, ast.Constant))
        table = self._diff.name.table
        for each in (each for each in strings if has_word(string_of(each).lower(), name.lower())):
            if name.lower() != table or string_of(each).lower().rpartition(".")[2] != table:
                yield each

    def _edit_within_read(self, column: str, old: str, new: str) -> bool:
        """Whether each could be given the new name."""
        site, call = self._site, self._read.node
        index, places = keyword_of(call, "index_col"), list(self._within_read(old))
        options = [each.value for each in call.keywords if each.arg in ("columns", "index_col", "parse_dates", None)]
        hidden = (each for option in options for each in ast.walk(option) if isinstance(each, ast.Name))
        fixed = (each for each in places if index and each in ast.walk(index))
        longer = (each for each in places if string_of(each).lower() != column or column in self._diff.overlapping)
        if place := next(fixed, None) or next(longer, None) or next(hidden, None):
            site.report(column, "the read's own arguments may name it in a way that Cascade does not edit", place)
            return False
        for each in places:
            site.replace(site.module.span(each), site.quoted(new))
        return True

    def _is_left_out(self, column: str) -> bool:
        """Whether pandas is given a list of other columns to read."""
        listed = getattr(keyword_of(self._read.node, "columns"), "elts", [None])
        is_named = any(self._within_read(self._diff.columns[column].partition(".")[0]))
        return all(map(string_of, listed)) and not is_named

    def _is_declined(self, column: str, usage: Usage) -> bool:
        """Whether a rename after the read would do harm. It is reported if so."""
        if keyword_of(self._read.node, "chunksize"):
            self._site.report(column, "this read gives its rows in chunks, each of which needs the old name")
        elif is_written_back(self._site, usage):
            self._site.report(column, "this frame may be written back to that table, where the old name would not fit")
        else:
            return False
        return True

    def _has_word(self, name: str) -> bool:
        """Whether this file has it, or one that may import the frame or the code around the read."""
        site, parents = self._site, parents_in(self._site.module)
        node: ast.AST = self._read.node
        while parents[node] is not site.module.tree:
            node = parents[node]
        own = (
            [node.name] if isinstance(node, FunctionNode | ast.ClassDef) else map(name_of, getattr(node, "targets", ()))
        )
        paths = {site.module.path, *(path for each in own if each for path in self._importers(each))}
        return any(has_word(site.program.sources.words.texts[path], name.lower()) for path in paths)

    def _importers(self, name: str) -> list[str]:
        return self._site.program.sources.importers(self._site.module.path, name)


def has_qualifier(site: ReadSite, columns: str) -> bool:
    """Whether a string has the table's name before a column that fits this pattern, and no alias gives that name."""
    is_aliased = name_of(parents_in(site.module)[site.read.node]) == "alias"
    return not is_aliased and _has_string(site, rf"(?<![\w./]){_qualified(site, columns)}")


def _qualified(site: ReadSite, columns: str) -> str:
    return rf"{re.escape(site.diff.name.table)}`?\.`?(?:{columns})"


def _has_string(site: ReadSite, pattern: str) -> bool:
    """Other than a query."""
    texts = map(site.module.written, site.module.literals.values())
    return any(re.search(pattern, each, re.I) and not re.search(r"\bfrom\s", each, re.I) for each in texts)
