"""What Dataform does with a file beyond running its query: history, its config, operations and tests."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from cascade_action.repair.dataform.actions import literal
from cascade_action.repair.dataform.blocks import JsBlock, entries_of
from cascade_action.repair.dataform.syntax import SqlxFile, SqlxStatement
from cascade_action.repair.frameworks.hidden_code import with_definitions
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.rules import ModelRules, RowHistory
from cascade_action.sql.text import WORD, Overlay, words_of

if TYPE_CHECKING:
    from cascade_action.repair.dataform.model import SqlxModel

_NO_COLUMNS = ("type", "database", "schema", "name", "description", "tags", "dependencies", "disabled", "hasOutput")
_NAMES_TABLE = re.compile(r"\b(?:ref|resolve|self)\s*\(")


class SqlxRules(ModelRules):
    template_language = "JavaScript"

    def __init__(self, model: "SqlxModel") -> None:
        self._model = model

    @property
    def counts_rows_only(self) -> bool:  # type: ignore[override]
        return self._type == "assertion"

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        if self._type in ("table", "view"):
            return RowHistory.NONE if self._model.relation else RowHistory.DOWNSTREAM
        return RowHistory.NONE if self._type in ("assertion", "operations") else RowHistory.KEPT

    def pinned_columns(self) -> Mapping[str, str]:
        model, action, pinned = self._model, self._model.action, dict[str, str]()
        if action is None:
            return pinned
        text, workflow = model.text({}), model.workflow
        for path in workflow.words.having(["input"]) & workflow.words.having([action.written.table]):
            with suppress(CannotTell):
                if literal(workflow.action_in(path).setting("dataset") if path in workflow.paths else ""):
                    pinned |= dict.fromkeys(words_of(workflow.words.texts[path]), f"the test {path}")
        for block, statements in model.file({}).statements.items():
            for code in (written(text, each) for each in statements if block):
                if block == "incremental_where" or re.search(r"\b(?:self|name)\s*\(|\$\{(?!\s*ref)", code):
                    pinned |= dict.fromkeys(words_of(workflow.code_reached_by(code)), f"its {block}")
        for key, value in ((key, value) for key, value in action.entries.items() if key not in _NO_COLUMNS):
            is_listed = key == "columns" and action.tokens.is_group(value, "{")
            names = " ".join(entries_of(action.tokens, value.start)) if is_listed else "..."
            code = with_definitions(action.tokens.written(value), _definitions(model.file({})))
            code = workflow.code_reached_by(code) if "..." in names else names
            pinned |= dict.fromkeys(words_of(code), f"`{key}` in its config")
        return pinned

    def objection_to_text(self, patched: Overlay) -> str:
        """Only SQL may change: what stands outside `${…}`, or in a string. A move's names are proved by binding."""
        try:
            before, after = self._model.file({}), self._model.file(patched)
        except CannotTell as problem:
            return problem.reason
        if _config(before) != _config(after) or _reached_by_config(before) != _reached_by_config(after):
            return "its config would change"
        if _code(before) != _code(after):
            return "its JavaScript would change"
        was, now = (len(_NAMES_TABLE.findall(self._model.text(overlay))) for overlay in ({}, patched))
        return "" if was == now else "it would have other dependencies"

    def included_code(self, overlay: Overlay) -> list[str]:
        return [self._model.workflow.code_reached_by(self._model.workflow.words.texts[self._model.path])]

    def build_settings(self, config: Mapping[str, object]) -> dict[str, object]:
        action = self._model.action
        keys = ("type", "disabled", "uniqueKey")
        return {key: re.findall(r"\w+", action.setting(key)) for key in keys} if action else {}

    @property
    def _type(self) -> str:
        return self._model.action.type if self._model.action else ""


def written(text: str, statement: SqlxStatement) -> str:
    return "".join(text[e.start : e.stop] if isinstance(e, range) else e.written(e.whole) for e in statement)


def _config(file: SqlxFile) -> list[tuple[str, list[str]]]:
    """`dependencies` follow a moved table."""
    entries = ((tokens, *each) for tokens in file.code["config"] for each in entries_of(tokens, 0).items())
    return [
        (key, [tokens[index].strip("\"'") for index in value if tokens[index] != ","])
        for tokens, key, value in entries
        if key != "dependencies"
    ]


def _reached_by_config(file: SqlxFile) -> list[str]:
    """The words of the `js` blocks' constants and functions that the config uses."""
    names = " ".join(
        each[at] for each in file.code["config"] for at in each.whole if each[at + 1] != ":" and each[at].isidentifier()
    )
    return WORD.findall(with_definitions(names, _definitions(file)))


def _definitions(file: SqlxFile) -> dict[str, str]:
    return {name: text for each in file.code["js"] for name, text in JsBlock(each, each.inside(0)).texts.items()}


def _code(file: SqlxFile) -> Counter[str]:
    """The names in its JavaScript, outside strings."""
    return Counter(each[index] for each in file.javascript for index in each.whole if each[index].isidentifier())
