"""Leftovers for actions in JavaScript that take a changed column in a way that the text search cannot see."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise

from cascade_action.model.patch import Leftover
from cascade_action.repair.dataform.actions import DataformProject
from cascade_action.repair.dataform.blocks import JsBlock
from cascade_action.repair.dataform.syntax import js_tokens
from cascade_action.repair.frameworks.hidden_code import with_definitions
from cascade_action.repair.frameworks.unbound_sql import STAR, reads_table
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_quoted, has_word, line_at, text_of

_ACTION = re.compile(r"\b(?:publish|operate|assert)\s*\(")
_DECLARATION = re.compile(r"\bdeclare\s*\(\s*\{[^{}]*\}")
_REF = re.compile(r"""\b(?:ref|resolve)\s*\(((?:\s*["'][\w-]+["']\s*,?)+)\s*\)""")
# A star that counts for nothing, or that is over a subquery or a CTE alone, which has its own columns or its own star.
_OTHER_STAR = re.compile(
    r"\bexists\s*\(\s*select\s+\*|\*(?=\s+(?:except\s*\([^()]*\)\s*)?from\s+(?:\(|\w++(?![.-]))(?![^;]*\bjoin\s+[$`\\]))"
)


def script_leftovers(workflow: DataformProject, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Leftover]:
    """One for each file in `definitions/` that has the column by `*`, or one of the two names from other code."""
    paths, folder = workflow.words.having(workflow.words_leading_to(diff.name.table)), f"{workflow.root}definitions/"
    for path in sorted(each for each in paths if each.startswith(folder) and each.endswith(".js")):
        with suppress(CannotTell):  # the text search covers a file that does not parse
            text = _without_comments(text_of(workflow.files[path])).lower()
            searched = text if _reads(text, workflow, binder, diff, by_any_string=False) else ""
            found = (
                Leftover(path, line, f"{reason}, and Cascade does not edit JavaScript", diff.causes)
                for line, code in _actions(workflow, text)
                if _reads(code, workflow, binder, diff, by_any_string=True)
                for reason in _reasons(code, searched, diff)
            )
            yield from islice(found, 1)


def _without_comments(text: str) -> str:
    """With the same lines."""
    spans = js_tokens(text).spans
    gaps = (re.sub(r"\S", " ", text[end:start]) for (_, end), (start, _) in pairwise([(0, 0), *spans]))
    return "".join(gap + text[start:end] for gap, (start, end) in zip(gaps, spans, strict=True))


def _actions(workflow: DataformProject, text: str) -> Iterator[tuple[int, str]]:
    """The line of each statement that makes some, and its code with all that it uses."""
    tokens = js_tokens(text)
    block = JsBlock(tokens, tokens.whole)
    for part in sorted((*block.others, *block.values.values()), key=lambda each: each.start):
        code = workflow.code_reached_by(with_definitions(tokens.written(part), block.texts))
        if _ACTION.search(code):
            yield line_at(text, tokens.extent(part)[0]), _DECLARATION.sub("", code)


def _reads(code: str, workflow: DataformProject, binder: ProjectBinder, diff: SchemaDiff, by_any_string: bool) -> bool:
    """By its name in SQL or in a `ref`; or by a string that may reach a `ref`, such as an item of a list."""
    name = workflow.name_in_ref(diff.name.table)
    named = [Name.of("", *re.findall(r"[\w-]+", parts)) for parts in _REF.findall(code)]
    named += [Name.of(name)] * (by_any_string and has_quoted(_REF.sub("", code), [name]))
    actions = (action for action in workflow.called(name) if any(map(action.written.agrees_with, named)))
    return any(binder.is_changed_by(diff, each.table) for each in actions) or reads_table(code, diff, binder)


def _reasons(code: str, searched: str, diff: SchemaDiff) -> Iterator[str]:
    """The text search reports a column that is in `searched`."""
    for old in sorted(diff.old_names.union(name for name, change in diff.retypes.items() if change.breaking)):
        word = diff.leaf(old)
        if has_word(searched, word) or (old in diff.successors and diff.is_followed_in(code, old)):
            continue
        if has_word(code, word):
            yield f"this may read {old} of {diff.table}"
        elif old in diff.old_names and STAR.search(_OTHER_STAR.sub("", code)):
            yield f"this may take {old} of {diff.table} by `*`"
