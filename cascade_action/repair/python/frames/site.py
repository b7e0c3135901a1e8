"""One read of a changed table, and what its edits and leftovers are made with."""

import ast
import json
from dataclasses import dataclass, field

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.program import Program
from cascade_action.repair.python.frames.reads import NamedRead
from cascade_action.sql.editing.splices import Splice, put
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import line_at


@dataclass
class ReadSite:
    program: Program
    module: PythonModule
    read: NamedRead
    diff: SchemaDiff
    splices: list[Splice] = field(default_factory=list)
    bridged: list[str] = field(default_factory=list)  # the old columns that those are for, in lower case
    problems: list[tuple[int, str]] = field(default_factory=list)  # each with its line

    @property
    def text(self) -> str:
        return self.program.text(self.module.path)

    @property
    def changed(self) -> list[str]:
        """The old columns whose readers may need something, in lower case."""
        retyped = (name for name, change in self.diff.retypes.items() if change.breaking and change.certain)
        return sorted(self.diff.old_names.union(retyped))

    def line(self, node: ast.expr | None = None) -> int:
        return line_at(self.text, self.module.span(node or self.read.node).start)

    def report(self, column: str, reason: str, node: ast.expr | None = None) -> None:
        self.problems.append((self.line(node), f"{self.happened(column)}, and {reason}"))

    def happened(self, column: str) -> str:
        diff = self.diff
        name = f"{diff.table}.{diff.columns[column]}"
        if column in diff.successors:
            return f"{name} becomes {diff.successors[column]}"
        return f"{name} is dropped" if column in diff.drops else f"{name} gets the type {diff.retypes[column].to}"

    def replace(self, span: Span, code: str) -> None:
        self.splices += put(span, code)

    def append(self, node: ast.expr, code: str) -> None:
        span = self.module.span(node)
        self.splices += put(span._replace(start=span.end), code)

    def quoted(self, text: str) -> str:
        """The text as a literal, with the quotes that the read has."""
        span = self.module.span(self.read.node)
        written = self.text[span.start : span.end]
        return repr(text) if "'" in written and '"' not in written else json.dumps(text, ensure_ascii=False)

    def mapping(self, pairs: dict[str, str]) -> str:
        """The inside of a dict."""
        return ", ".join(f"{self.quoted(key)}: {self.quoted(value)}" for key, value in pairs.items())
