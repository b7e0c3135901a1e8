"""The names in the warehouse of dbt's sources and models, whose parts may be templates."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from typing import Any, NamedTuple

from cascade_action.repair.dbt.project.layout import FileKind, Package
from cascade_action.repair.dbt.project.macros import Macros
from cascade_action.repair.dbt.project.nodes import DbtNode, config_calls
from cascade_action.repair.dbt.project.overrides import Override, TableCall
from cascade_action.sql.branches import Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN_DATABASE, UNKNOWN_VALUE, Name, Table, is_known, place_of, with_shards
from cascade_action.sql.production import USUAL_TARGETS, Production, is_for_development

Render = Callable[[str, Package, Mapping[str, Any], Production], list[Branch]]  # with a package's macros and these vars
Variables = Callable[[Package, bool], dict[str, Any]]

_MOST_NAMES = 64
_NODE = "cascade__node"  # the var in which a naming macro's arguments are passed
_NODE_ATTRIBUTE = re.compile(r"""\bnode(?:\.|\[["'])(\w+)""")
_LOOKS_UP_TARGET = re.compile(r"(?:\[|\.get\()\s*target\.name")
_QUOTED = re.compile(r'\A["`]([^"`]*)["`]\Z')
_TEXT_IN_CONDITION = re.compile(r"Const\(value='([^']*)'")
# What adapters also accept for `database` and `schema`.
_OTHER_KEYS = {
    ("bigquery", "database"): "project",
    ("bigquery", "schema"): "dataset",
    **{(dialect, "database"): "catalog" for dialect in ("athena", "databricks", "trino")},
}


class Part(NamedTuple):
    """A database, schema or table name."""

    value: str  # in production, as far as can be told
    possible: tuple[str, ...] = ()
    is_guess: bool = False  # as in `Table`


class _AnyVariable(dict[str, str]):
    """An environment in which each variable that is not given is a hole."""

    def get(self, name: str, _: object = None) -> str:
        return super().get(name, UNKNOWN_VALUE)


class TableNames:
    def __init__(self, target: Target, render: Render, variables: Variables, macros: Callable[[], Macros]) -> None:
        self._target = target
        self._render = render
        self._variables = variables
        self._macros = macros
        self._macros_setting = cache(self._find_macros_setting)
        self.override = cache(self._find_override)
        self.through_ref = cache(self._through_ref)
        self._parts: dict[tuple[object, ...], Part] = {}

    def source(self, package: Package, declared: Callable[[str], str], identifier: str) -> Table:
        """`declared` gives the text of a key in the source's YAML."""
        database = declared("database") or declared("project") or declared("catalog") or self._target.database
        schema = declared("schema") or declared("dataset") or declared("name")
        names, possible, is_guess = [], [], False
        for with_importers in (package.is_installed, *([True] if package.importer else [])):
            parts = [self.part(text, package, with_importers) for text in (database, schema, identifier)]
            expected, *others = self._names(parts[0] if parts[0].value else Part(UNKNOWN_DATABASE), *parts[1:])
            names.append(expected)
            possible += others
            is_guess |= any(part.is_guess for part in parts)
        name, *other_names = dict.fromkeys(names)
        table = Table(
            name, other_names=tuple(other_names), possible_names=tuple(dict.fromkeys(possible)), is_guess=is_guess
        )
        if self._target.dialect.has_wildcard_tables:
            table = with_shards(table, self.part(identifier, package, package.is_installed).value)
        return table

    def through_source(self, table: Table, source: str, name: str, caller: Package) -> Table:
        """What `source(source, name)` reads, given the declared table."""
        override = self.override("source", caller)
        return override.of_source(table, source, name) if override else table

    def keeps_identifiers(self, package: Package) -> bool:
        """Whether `source()` is sure to read a table of the declared name, in whichever schema."""
        override = self.override("source", package)
        return override is None or override.keeps_last_part

    def model(self, model: DbtNode, text: str) -> Table:
        def setting(key: str) -> Part | None:
            other = _OTHER_KEYS.get((self._target.dialect.name, key))
            return self.setting(model, text, key) or (self.setting(model, text, other) if other else None)

        fixed = setting("target_schema") if model.kind is FileKind.SNAPSHOT else None
        parts = (
            self._generated("database", setting("target_database") or setting("database"), model),
            fixed or self._generated("schema", setting("schema"), model),
            self._generated("alias", setting("alias"), model),
        )
        name, *possible = self._names(*parts)
        return Table(name, possible_names=tuple(possible), is_guess=any(part.is_guess for part in parts))

    def of_readers(self, table: Table, model: DbtNode) -> Table:
        """A model's table, with where else `ref()` may send its readers."""
        override, version = self.override("ref", model.package), model.version
        call = TableCall("ref", "", model.name, version.number if version and not version.is_latest else "")
        return override.of_model(table, call, _node(model)) if override else table

    def _through_ref(self, table: Table, name: str, caller: Package) -> Table:
        """For a model that is not at hand."""
        override, node = self.override("ref", caller), {"resource_type": "model", "package_name": "", "name": name}
        return override.of_model(table, TableCall("ref", "", name), node) if override else table

    def _names(self, *parts: Part) -> list[Name]:
        """The expected one comes first."""
        combinations = islice(product(*((part.value, *part.possible) for part in parts)), _MOST_NAMES)
        names = [Name(*each) for each in combinations]
        if self._target.dialect.has_wildcard_tables:
            return [name._replace(table=Name.of(name.table).table) for name in names]
        return [*names, *(Name.of(*name) for name in names if name.has_dot)]

    def _find_override(self, function: str, package: Package) -> Override | None:
        macro = next(filter(None, (self._macros().find(function, each, package) for each in (package.name, ""))), None)
        return Override(macro, self._macros().called_by(macro), partial(self._outputs, package)) if macro else None

    def _outputs(
        self, package: Package, text: str, more: Mapping[str, Any], *, with_forced: bool
    ) -> tuple[list[str], bool]:
        """A forced branch is of no use where its test is on the names, which are known."""
        part = self._rendered(text, package, True, lambda b: b.sql if with_forced or not b.is_forced else "", more)
        return [part.value, *part.possible], part.is_guess

    def alias(self, model: DbtNode, text: str) -> str:
        """The last part of its table's name, as dbt's own macro gives it."""
        return self._by_default("alias", self.setting(model, text, "alias"), model).value

    def setting(self, model: DbtNode, text: str, key: str) -> Part | None:
        """The model is rendered only if its text does not show the value."""
        if model.path.endswith(".py") and (found := re.search(rf"""\.config\([^)]*\b{key}\s*=\s*["']([^"']*)""", text)):
            return Part(_tidy(found[1]))
        if self.is_computed(text, key):
            # The SQL below the last `config()` is slow to render, may not render here, and sets nothing but by a macro.
            texts = [*(text[: call.end] for call in config_calls(text)[-1:]), text]
            for each in reversed(texts) if self._is_set_by_macro(text, key) else texts:
                part = self._rendered(each, model.package, True, lambda branch: branch.config.get(key, ""))
                if part.value != UNKNOWN_VALUE:
                    break
            if part.value:
                return part
            value = model.declared_setting(key) or model.project_setting(key)
        else:
            value = model.setting(key)
        return None if value in (None, "") else self.part(str(value), model.package, model.package.is_installed)

    def is_computed(self, text: str, key: str) -> bool:
        """Whether a model sets the key by an expression, under a condition, or through a macro."""
        if self._is_set_by_macro(text, key):
            return True
        calls = [call for call in config_calls(text) if key in text[call.start : call.end]] if key in text else []
        computed = re.compile(rf"""\b{key}\s*=\s*+(?!(["'])[^"']*\1\s*[,)])""")
        return any(computed.search(text, c.start, c.end) or re.search(r"\{%-?\s*if\b", text[: c.start]) for c in calls)

    def _is_set_by_macro(self, text: str, key: str) -> bool:
        return any(name in text for name in self._macros_setting(key))

    def _find_macros_setting(self, key: str) -> list[str]:
        sets = re.compile(rf"\bconfig\s*\([^}}]*?\b{key}\s*=")
        return [macro.name for macro in self._macros().all if sets.search(macro.definition.source)]

    def _generated(self, kind: str, custom: Part | None, model: DbtNode) -> Part:
        """What the project's `generate_schema_name` or its like gives, or else dbt's."""
        names = (f"{prefix}generate_{kind}_name" for prefix in ("", f"{self._target.dialect.name}__", "default__"))
        owners = (model.package.name, "")  # another package's macro does not count
        macros = (self._macros().find(name, owner, model.package) for name in names for owner in owners)
        if (macro := next(filter(None, macros), None)) is None:
            return self._by_default(kind, custom, model)
        value, node = custom.value if custom else None, _node(model)
        used = {name: node.get(name) for name in _NODE_ATTRIBUTE.findall(macro.definition.source)}
        key = kind, value, model.kind, model.package, str(used or (kind == "alias" and node))
        if key not in self._parts:
            call = f"{{{{ {macro.name}(*var('{_NODE}')) }}}}"
            # The other outcomes of such a macro are mostly developers' own schemas, which could be any.
            part = self._rendered(call, model.package, True, _sql, {_NODE: [value, node]}, counts=is_known)
            if (
                not re.fullmatch(r"[\w$-]+", part.value)
                or part.value == UNKNOWN_VALUE
                or not used.keys() <= node.keys()
            ):
                part = Part(place_of(value or "")) if kind == "schema" else self._by_default(kind, custom, model)
            self._parts[key] = part
        return self._parts[key]

    def _by_default(self, kind: str, custom: Part | None, model: DbtNode) -> Part:
        version = model.version
        if kind == "alias":
            return custom or Part(
                (f"{version.of}_v{version.number}" if version else model.stem).lower().replace(".", "_")
            )
        if kind == "database":
            return custom or Part(self._target.database)
        if custom is None:
            return Part(self._target.schema)
        value, *possible = (f"{self._target.schema}_{each}" for each in (custom.value, *custom.possible))
        return Part(value, tuple(possible))

    def part(self, text: str, package: Package, with_importers: bool) -> Part:
        key = text, package, with_importers
        if key not in self._parts:
            if _LOOKS_UP_TARGET.search(text) and not self._target.production.target:
                return Part(UNKNOWN_VALUE)
            self._parts[key] = self._rendered(text, package, with_importers, _sql) if "{" in text else Part(_tidy(text))
        return self._parts[key]

    def _rendered(
        self,
        text: str,
        package: Package,
        with_importers: bool,
        value_of: Callable[[Branch], object],
        more: Mapping[str, Any] | None = None,
        counts: Callable[[str], bool] = bool,
    ) -> Part:
        """`counts` picks the outcomes that are possible beside production's."""
        production, variables = self._target.production, {**self._variables(package, with_importers), **(more or {})}
        try:
            branches = self._render(text, package, variables, production)
            if branches and branches[0].defaults:  # a filter may have changed one, or it may be empty
                branches += self._render(
                    text, package, variables, replace(production, env=_AnyVariable(production.env))
                )
        except CannotTell:
            return Part(UNKNOWN_VALUE)
        if not branches or branches[0].flipped:
            return Part(UNKNOWN_VALUE)
        value, possible, is_guess = _tidy(str(value_of(branches[0]))), [], False
        for branch in branches:
            if not branch.is_for_another_warehouse and not any(map(self._is_settled, branch.flipped)):
                other = _tidy(str(value_of(branch)))
                possible += [other, branch.without_defaults(other)]
                is_guess |= other != value and counts(other) and len(branch.flipped) == 1 and _is_open(*branch.flipped)
        return Part(value, tuple(each for each in dict.fromkeys(possible) if each != value and counts(each)), is_guess)

    def _is_settled(self, condition: str) -> bool:
        """Whether the settings give what a condition tests."""
        production = self._target.production
        if production.target and _tests_target_name(condition):
            return True
        given = (*production.vars, *production.env)
        return any(condition == f"var {name}" or repr(name) in condition for name in given)


def _tests_target_name(condition: str) -> bool:
    return "name='target', ctx='load'), attr='name'" in condition


def _is_open(condition: str) -> bool:
    """Whether a test on the target or the environment gives no hint of its outcome in production."""
    texts = _TEXT_IN_CONDITION.findall(condition)
    if _tests_target_name(condition):
        return not any(text.lower() in USUAL_TARGETS or is_for_development(text) for text in texts)
    if "name='env_var'" in condition:
        return True
    # By default `target.schema` equals no text, and production's is not one such as `ci_` either.
    return "name='target'" in condition and not (texts and all(map(is_for_development, texts)))


def _node(model: DbtNode) -> dict[str, object]:
    """What naming macros usually ask of a node."""
    folders = model.file.within.split("/")[:-1]
    return {
        "resource_type": str(model.kind),
        "name": model.name,
        "version": model.version and model.version.number,
        "package_name": model.package.name,
        "path": model.file.within,
        "original_file_path": model.path.removeprefix(model.package.folder),
        "fqn": [model.package.name, *folders, model.name],
    }


def _sql(branch: Branch) -> str:
    return branch.sql


def _tidy(text: str) -> str:
    return _QUOTED.sub(r"\1", text.strip()).lower()
