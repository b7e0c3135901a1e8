"""The tables that a Dataform project declares or builds, and which of them a `ref` means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import PurePosixPath
from typing import TypeVar

from cascade_action.repair.dataform.blocks import JsBlock, entries_of, local_names
from cascade_action.repair.dataform.javascript import JsReader
from cascade_action.repair.dataform.settings import WorkflowSettings
from cascade_action.repair.dataform.syntax import SqlxFile, js_tokens, sqlx_of
from cascade_action.repair.dataform.values import JsScope, NotText, as_text, not_text
from cascade_action.repair.frameworks.hidden_code import names_leading_to, with_definitions
from cascade_action.repair.frameworks.model import RenderState
from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.repair.placeholders.jinja import ScriptChoices
from cascade_action.repair.placeholders.rendering import Values
from cascade_action.repair.word_index import WordIndex, longest_words
from cascade_action.sql.branches import Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN_DATABASE, UNKNOWN_VALUE, Name, Table, is_known, with_shards
from cascade_action.sql.production import is_for_development
from cascade_action.sql.text import has_quoted, text_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_Value = TypeVar("_Value")

PARTS = ("database", "schema", "name")
DECLARATION = "declaration"
_PART_BY_NEWER_KEY = {"project": "database", "dataset": "schema"}
_BUILD_TABLES = ("table", "view", "incremental")
_SETS_PLACE = re.compile(r"\)\s*\.(?:config|schema|database)\(")
_NAME_BY_CODE = re.compile(r"""\bname\s*:\s*+(?!["'][\w*-]+["']\s*[,}])""")


@dataclass(frozen=True)
class DataformAction:
    """A `config` block, or a call of `declare` or `publish` in a file of JavaScript."""

    path: str
    tokens: BracketedTokens
    brace: int | None  # the token that opens its config
    type: str
    written: Name  # as a `ref` has it, before any prefix or suffix
    table: Table

    @property
    def entries(self) -> dict[str, range]:
        return config_of(self.tokens, self.brace)

    def setting(self, key: str) -> str:
        return self.tokens.written(self.entries.get(key, range(0)))

    @property
    def builds_table(self) -> bool:
        return self.type in _BUILD_TABLES or (self.type == "operations" and self.setting("hasOutput") == "true")


class DataformProject:
    """One project. A file is parsed only if it may define a name that is asked for."""

    def __init__(self, files: Mapping[str, bytes], root: str, paths: Sequence[str], target: Target) -> None:
        self.files, self.root, self.paths, self.target = files, root, paths, target
        self.settings = WorkflowSettings(files, root)
        self.parsed = cache(self._parsed)
        self.action_in = cache(self._action_in)
        self.called = cache(self._called)
        self._script_tokens = cache(lambda path: js_tokens(text_of(files[path]) if path.endswith(".js") else ""))
        self._script = cache(lambda tokens: (JsBlock(tokens, tokens.whole), local_names(tokens)))

    @cached_property
    def words(self) -> WordIndex:
        """An index of the `.sqlx` files, and of the JavaScript beside them."""
        folders = (f"{self.root}definitions/", f"{self.root}includes/")
        scripts = (path for path in self.files if path.startswith(folders) and path.endswith((".js", "/actions.yaml")))
        return WordIndex(self.files, [*self.paths, *scripts])

    def resolved(self, name: Name) -> DataformAction | None:
        """What `ref` gives for these parts, if that is known."""
        found = [each for each in self.called(name.table) if each.written.agrees_with(name) and each.type != "test"]
        return found[0] if len(found) == 1 else None

    def name_in_ref(self, table: str) -> str:
        return table.removeprefix(f"{self.settings['tablePrefix'].lower()}_")

    def words_leading_to(self, table: str) -> set[str]:
        """The words of a table's name, and the vars and the names in `includes/` that may give one of them."""
        words = longest_words([table, self.name_in_ref(table)])
        return words.union(*(names_leading_to(word, self.settings.texts) for word in words))

    def _called(self, name: str) -> list[DataformAction]:
        paths = self.words.having(longest_words([name])) | set(self._by_stem.get(name, ())) | self._named_by_code
        found: list[DataformAction] = []
        for path in sorted(paths):
            with suppress(CannotTell):  # it is reported if it may read a changed table
                found += [self.action_in(path)] if path.endswith(".sqlx") else self._in_script(path, name)
        return [each for each in found if each.written.table == name]

    def _parsed(self, path: str) -> SqlxFile:
        return sqlx_of(text_of(self.files[path]))

    def _action_in(self, path: str) -> DataformAction:
        """That of a `.sqlx` file."""
        config = self.parsed(path).code["config"]
        tokens = config[0] if config else BracketedTokens("", ())
        return self._action(path, tokens, 0 if config else None, {"name": PurePosixPath(path).stem})

    def _in_script(self, path: str, name: str) -> Iterator[DataformAction]:
        """A call with a computed name, as in a loop over a list, is taken to define each name that its file quotes."""
        tokens = self._script_tokens(path)
        calls = (each for each in tokens.whole if tokens[each] in ("declare", "publish") and tokens[each + 1] == "(")
        for index in () if _SETS_PLACE.search(tokens.text) else calls:
            given = tokens.split(tokens.inside(index + 1))
            brace = next((each.start for each in given if tokens.is_group(each, "{")), None)
            first = tokens.written(given[0]) if given else ""
            kind = DECLARATION if tokens[index] == "declare" else "table"
            action = self._action(path, tokens, brace, {"type": kind, "name": literal(first) or UNKNOWN_VALUE})
            if not is_known(action.written.table) and has_quoted(self.words.texts[path], [name]):
                action = self._action(path, tokens, brace, {"type": kind}, name)
            has_config = brace is not None or (kind == "table" and len(given) == 1)
            if has_config:
                yield action

    def _action(
        self, path: str, tokens: BracketedTokens, brace: int | None, defaults: Mapping[str, str], name: str = ""
    ) -> DataformAction:
        state = RenderState(ScriptChoices(frozenset()), Values(self.target.production))
        reader, entries = JsReader(path, state), config_of(tokens, brace)
        scope = self.settings.scope(path, reader, state.values)
        if path.endswith(".js"):
            block, hidden = self._script(tokens)
            scope = reader.declaring(block, scope).with_names(dict.fromkeys(hidden, not_text), {})
        given = {
            key: _setting(reader, tokens, entries[key], scope, state) for key in (*PARTS, "type") if key in entries
        }
        given = {**defaults, **dict.fromkeys(PARTS[:2] if "..." in entries else (), UNKNOWN_VALUE), **given}
        kind, settings = given.get("type", "operations"), self.settings
        database = given.get("database") or settings["defaultDatabase"] or self.target.database
        schema = given.get("schema") or settings["assertionSchema" if kind == "assertion" else "defaultSchema"]
        name = name or given["name"]
        written = Name.of(database, schema or self.target.schema, name)
        table = self._table(path, written, kind, Branch("", defaults=state.values.defaults))
        table = with_shards(table, name) if self.target.dialect.has_wildcard_tables and not table.model else table
        return DataformAction(path, tokens, brace, kind, written, table)

    def _table(self, path: str, written: Name, kind: str, assumed: Branch) -> Table:
        name, settings = written, self.settings
        if kind != DECLARATION:
            parts = (name.database, settings["databaseSuffix"]), (name.schema, settings["schemaSuffix"])
            name = Name.of(*("_".join(filter(None, each)) for each in (*parts, (settings["tablePrefix"], name.table))))
        possible = Name(*map(assumed.without_defaults, name))
        if is_for_development(name.database) and name.database == settings["defaultDatabase"].lower():
            possible = possible._replace(database=UNKNOWN_DATABASE)  # a release usually overrides it
        is_model = kind != DECLARATION and path.endswith(".sqlx")
        table = Table(name, path * is_model, ids=(f"dataform.{'.'.join(written)}",), label=f'ref("{written.table}")')
        return replace(table, possible_names=(possible,) if possible != name else ())

    def code_reached_by(self, code: str) -> str:
        return with_definitions(code, self.settings.texts)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return grouped((PurePosixPath(path).stem.lower(), path) for path in self.paths)

    @cached_property
    def _named_by_code(self) -> set[str]:
        return {path for path in self.paths if _NAME_BY_CODE.search(self.words.texts[path])}


def with_older_keys(entries: Mapping[str, _Value]) -> dict[str, _Value]:
    """Dataform 3 also takes `project` for `database`, and `dataset` for `schema`."""
    return {_PART_BY_NEWER_KEY.get(key, key): value for key, value in entries.items()}


def config_of(tokens: BracketedTokens, brace: int | None) -> dict[str, range]:
    """The entries of a config, under their older keys. A test's `dataset` stays, as it is the model that it tests."""
    entries = {} if brace is None else entries_of(tokens, brace)
    return entries if literal(tokens.written(entries.get("type", range(0)))) == "test" else with_older_keys(entries)


def literal(code: str) -> str:
    """The text of a plain string; empty for any other code."""
    found = re.fullmatch(r"""(["'`])([^"'`\\$]*)\1""", code)
    return found[2] if found else ""


def _setting(reader: JsReader, tokens: BracketedTokens, part: range, scope: JsScope, state: RenderState) -> str:
    """A hole if it is not known, or depends on a condition."""
    state.choices.met.clear()
    with suppress(NotText, RecursionError):
        text = str(as_text(reader.value(tokens, part, scope)))
        return UNKNOWN_VALUE if state.choices.met else text
    return UNKNOWN_VALUE
