"""What SQLMesh does with a model beyond running its query: history, its header, audits, tests and backfills."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cascade_action.repair.sqlmesh.rendering import JINJA_TAG
from cascade_action.repair.sqlmesh.syntax import Header, unquoted
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.rules import ModelRules, RowHistory
from cascade_action.sql.text import Overlay, lowered, words_of
from cascade_action.util.text import lossy_text

if TYPE_CHECKING:
    from cascade_action.repair.sqlmesh.model import MeshModel

PROSE = ("description", "owner", "tags", "cron", "stamp")  # the properties that name no column and no table
_NO_COLUMNS = (*PROSE, "name", "depends_on", "dialect", "start", "end", "gateway")
_REBUILT = ("", "VIEW", "FULL", "EMBEDDED", "MANAGED")
_BACKFILL = (
    "SQLMesh takes an edited query for a breaking change, and plans a backfill of the model and of those below it."
    " To keep the rows that are stored, run `sqlmesh plan --forward-only`."
)


class Checks(NamedTuple):
    """What the project's audits and unit tests expect of one model."""

    columns: dict[str, str]  # the words that may be its outputs, each with what names it
    ctes: list[str]  # those whose rows a test compares


class MeshRules(ModelRules):
    template_language = "macro"

    def __init__(self, model: "MeshModel") -> None:
        self._model = model
        self.counts_rows_only = model.is_audit

    @property
    def adds_columns(self) -> bool:  # type: ignore[override]
        return self._kind.startswith("SCD_TYPE_2")

    def after_merge(self) -> str:
        return "" if self._model.is_audit else _BACKFILL

    def history(self, branches: Sequence[BoundBranch]) -> RowHistory:
        if self._kind not in _REBUILT:
            return RowHistory.KEPT
        return RowHistory.NONE if self._model.relation or self._model.is_audit else RowHistory.DOWNSTREAM

    def pinned_columns(self) -> Mapping[str, str]:
        model = self._model
        if model.is_audit:
            return {}
        if not model.relation:
            return dict.fromkeys(words_of(model.text({})), "its name is not known, and it may have a reader that")
        pinned = dict(model.checks.columns)
        for header in model.headers:
            others = (header.tokens.written(each) for each in header.statements if each != header.query)
            pinned |= dict.fromkeys(words_of(" ".join(others)), "a statement before or after its query")
            for key in (key for key in header.properties if key not in _NO_COLUMNS):
                described = (unquoted(header.tokens[each.start]) for each in header.items(key))
                text = " ".join(described) if key == "column_descriptions" else header.written(key)
                pinned |= dict.fromkeys(words_of(text), f"`{key}` in its header")
        return pinned

    def objection_to_text(self, patched: Overlay) -> str:
        """A value that the proof gave to a variable must not take the variable's place."""
        before, after = self._model.headers, self._model.headers_of(patched)
        if list(map(_settings, before)) != list(map(_settings, after)):
            return "its header would change"
        was, now = (_macros(self._model.text(overlay)) for overlay in ({}, patched))
        return "" if was.keys() == now.keys() and not was - now else "it would use other macros or variables"

    def included_code(self, overlay: Overlay) -> list[str]:
        model = self._model
        if model.seed_path:
            return [lossy_text(model.files.get(model.seed_path, b""))]
        return [model.project.with_code_used(" ".join(_macros(lowered(model.files[model.path]))))]

    def build_settings(self, config: Mapping[str, object]) -> dict[str, object]:
        headers = [_settings(header) for header in self._model.headers]
        return {key: header.get(key) for header in headers for key in ("kind", "columns", "enabled", "start", "end")}

    @property
    def _kind(self) -> str:
        written = next((header.kind for header in self._model.headers), "")
        default = re.search(r"[A-Z][A-Z_2]+|$", self._model.project.default("kind").upper().replace("NAME", ""))
        return "" if self._model.is_audit else written or (default[0] if default else "")


def _settings(header: Header) -> dict[str, list[str]]:
    """Whatever their layout. `depends_on` is rendered as SQL, and proved as that."""
    tokens = header.tokens
    words = {key: [tokens[i] for i in value if tokens[i] != ","] for key, value in header.properties.items()}
    return {key: [w.lower() if w.isidentifier() else w for w in words[key]] for key in words if key != "depends_on"}


def _macros(text: str) -> Counter[str]:
    return Counter([*re.findall(r"@\{?(\w+)", text.lower()), *(" ".join(t.split()) for t in JINJA_TAG.findall(text))])
