"""Leftovers for actions in JavaScript that take a changed column in a way that the text search cannot see."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from cascade_action.model.patch import Leftover
from cascade_action.repair.dataform.actions import DataformProject
from cascade_action.repair.dataform.blocks import JsBlock
from cascade_action.repair.frameworks.unbound_sql import STAR, reads_table
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_quoted, has_word, line_at
from cascade_action.util.graphs import reached

_ACTION = re.compile(r"\b(?:publish|operate|assert)\s*\(")
_DEFINES = re.compile(rf"""\bdeclare\s*\(\s*\{{[^{{}}]*\}}|{_ACTION.pattern}\s*["'][^"']*["']|\btags\s*:[^\]]*""")
_REF = re.compile(r"""\b(?:ref|resolve)\s*\(((?:\s*["'][\w-]+["']\s*,?)+)\s*\)""")
_COMPUTED_TABLE = re.compile(r"""\b(?:from|join)\s+[\w.\\`-]*(?:\$\{(?!\s*(?:\w+\.)?(?:\}|self\())|["']\s*\+)""")
_EXISTS = re.compile(r"\bexists\s*\(\s*select\s+\*")
_CLAUSE = re.compile(r"[();]|\b(?:from|where|union|intersect|qualify|(?:group|order)\s+by)\b")

_Code = tuple[JsBlock, range]


class ScriptActions:
    """Searches the JavaScript in one project's `definitions/` for readers of one changed table."""

    def __init__(self, workflow: DataformProject, binder: ProjectBinder, diff: SchemaDiff) -> None:
        self._workflow, self._binder, self._diff = workflow, binder, diff
        self._name = workflow.name_in_ref(diff.name.table)

    def leftovers(self) -> Iterator[Leftover]:
        """A leftover for each file that has the column by `*`, or the table's or the column's name from other code."""
        workflow, folder = self._workflow, f"{self._workflow.root}definitions/"
        paths = workflow.words.having(workflow.words_leading_to(self._diff.name.table))
        for path in sorted(each for each in paths if each.startswith(folder) and each.endswith(".js")):
            if block := workflow.settings.block(path):  # the text search covers a file that does not parse
                for line, reason in islice(self._findings(block), 1):
                    yield Leftover(path, line, f"{reason}, and Cascade does not edit JavaScript", self._diff.causes)

    def _findings(self, block: JsBlock) -> Iterator[tuple[int, str]]:
        tokens = block.tokens
        whole = _text((block, tokens.whole))
        searched = whole if self._names_table(whole) else ""
        for part in sorted((*block.others, *block.declarations.values()), key=lambda each: each.start):
            code = ";\n".join(sorted(map(_text, reached([(block, part)], self._used_by))))
            if _ACTION.search(code) and self._may_name_table(code := _DEFINES.sub("", code)):
                line = line_at(tokens.text, tokens.extent(part)[0])
                yield from ((line, reason) for reason in self._reasons(code, searched))

    def _used_by(self, code: _Code) -> Iterator[_Code]:
        """The declarations of its own file and the exports of `includes/` that it names."""
        (block, part), settings = code, self._workflow.settings
        for index in (index for index in part if block.tokens[index - 1] != "."):
            name = block.tokens[index]
            if name in block.declarations:
                yield block, block.declarations[name]
            if name in settings.includes and (included := settings.block(settings.includes[name])):
                member = block.tokens[index + 2] if block.tokens[index + 1] == "." else ""
                yield from ((included, each) for key, each in included.exports.items() if member in ("", key))

    def _reasons(self, code: str, searched: str) -> Iterator[str]:
        """The text search reports a column that is in `searched`."""
        diff = self._diff
        for old in sorted(diff.old_names.union(name for name, change in diff.retypes.items() if change.breaking)):
            word = diff.leaf(old)
            if has_word(searched, word) or (old in diff.successors and diff.is_followed_in(code, old)):
                continue
            if has_word(code, word):
                yield f"this may read {old} of {diff.table}"
            elif old in diff.old_names and any(map(self._may_be_table, _under_stars(code))):
                yield f"this may take {old} of {diff.table} by `*`"

    def _may_be_table(self, clause: str) -> bool:
        return self._names_table(clause) or _COMPUTED_TABLE.search(_REF.sub("", clause)) is not None

    def _names_table(self, code: str) -> bool:
        """In SQL or in a `ref`."""
        names = (Name.of("", *re.findall(r"[\w-]+", parts)) for parts in _REF.findall(code))
        return any(map(self._is_changed, names)) or reads_table(code, self._diff, self._binder)

    def _may_name_table(self, code: str) -> bool:
        """Also by a string that may reach a `ref`, such as an item of a list."""
        is_quoted = has_quoted(_REF.sub("", code), [self._name]) and _COMPUTED_TABLE.search(_REF.sub("", code))
        return self._names_table(code) or bool(is_quoted and self._is_changed(Name.of(self._name)))

    def _is_changed(self, name: Name) -> bool:
        actions = (each for each in self._workflow.called(self._name) if each.written.agrees_with(name))
        return any(self._binder.is_changed_by(self._diff, each.table) for each in actions)


def _text(code: _Code) -> str:
    """In lower case, without comments."""
    tokens, part = code[0].tokens, code[1]
    spans = [(0, 0), *tokens.spans[part.start : part.stop]]
    return "".join(" " * (end < start) + tokens.text[start:stop] for (_, end), (start, stop) in pairwise(spans)).lower()


def _under_stars(code: str) -> Iterator[str]:
    """The FROM clause of each query with a star, without its subqueries."""
    code = _EXISTS.sub("(", code)
    for star in STAR.finditer(code):
        depth, start, end = 0, None, len(code)
        for found in _CLAUSE.finditer(code, star.end()):
            depth += {"(": 1, ")": -1}.get(found[0], 0)
            if depth == 0 and found[0] == "from" and start is None:
                start = found.start()
            elif depth < 0 or (depth == 0 and found[0] != ")"):
                end = found.start()
                break
        yield "" if start is None else re.sub(r"(?s)\(\s*select\b.*\)", "", code[start:end])
