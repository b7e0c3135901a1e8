"""The names that a dbt template can use, for one branch of one model."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol

from jinja2 import Template, TemplateSyntaxError

from cascade_action.repair.dbt.template import sandbox
from cascade_action.repair.dbt.template.adapter import Adapter, DbtRelation, Trace, samples_for
from cascade_action.repair.dbt.template.arms import COVERAGE, Arm
from cascade_action.repair.dbt.template.branches import DECIDE, DECIDE_TRUTH, DECIDE_UNSET, Choices
from cascade_action.repair.dbt.template.builtin_macros import Macros, builtin_macros
from cascade_action.repair.dbt.template.constants import CONSTANTS, MacroReturn
from cascade_action.repair.dbt.template.coverage import ArmCoverage
from cascade_action.repair.dbt.template.fivetran_macros import fivetran_macros
from cascade_action.repair.dbt.template.marks import unmarked
from cascade_action.repair.dbt.template.unknowns import QueryResult, UnknownName
from cascade_action.repair.documents import plain_data
from cascade_action.sql.branches import WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import UNKNOWN_VALUE, Table
from cascade_action.sql.production import is_for_development
from cascade_action.util.lazy import cached_property

_BUILTIN_PACKAGES = ("dbt", "dbt_utils", "fivetran_utils")
_HOOKS = ("pre_hook", "post_hook", "pre-hook", "post-hook", "sql_header")
_NO_DEFAULT = object()
_PRINTS_TARGET = re.compile(r"(?:\{\{-?|~)\s*target\.name\s*(?:-?\}\}|[~|])|~\s*target\.name|target\.name\s*~")


class Surroundings(Protocol):
    """What the project tells a template."""

    @property
    def variables(self) -> Mapping[str, Any]: ...

    def macro(self, name: str, package: str | None) -> str | None:
        """The macro's source, from `{% macro` to `endmacro %}`."""

    def has_package(self, name: str) -> bool: ...

    def ref(self, name: str, package: str | None, version: object) -> Table: ...

    def source(self, source: str, table: str) -> Table: ...

    def this(self) -> Table: ...

    def setting(self, key: str) -> Any:
        """The model's configuration, from the project's YAML."""


def macro_outline(surroundings: Surroundings, name: str) -> Arm | None:
    """What the project's macro `name` or `package.name` says; None if there is none that compiles."""
    package, _, macro = name.rpartition(".")
    source = surroundings.macro(macro, package or None)
    try:
        return sandbox.compiled(source).outline.whole if source else None
    except (TemplateSyntaxError, SyntaxError, RecursionError):
        return None  # a branch that calls it reports that


class Names(Mapping[str, Any]):
    """What a template finds under each name. A macro is compiled only when a template names it."""

    def __init__(self, surroundings: Surroundings, target: Target, warehouse: WarehouseFacts, choices: Choices) -> None:
        self.trace = Trace()
        self.coverage = ArmCoverage(choices, partial(macro_outline, surroundings), warehouse.words)
        self._surroundings = surroundings
        self._dialect = target.dialect
        self._production = target.production
        self._choices = choices
        self._adapter = Adapter(target.dialect, warehouse, self.trace, self._dispatch)
        self._last_result = QueryResult()
        self._found: dict[str, Any] = {}
        self._builtins = CONSTANTS | self._dbt_functions(target)

    def render(self, source: str) -> str:
        try:
            return sandbox.run(self._compiled(source), self) if "{" in source else source
        except MacroReturn as returned:
            return str(returned.value)

    def render_hooks(self) -> None:
        for key in _HOOKS:
            hooks = self.trace.config.get(key) or []
            for hook in hooks if isinstance(hooks, list) else [hooks]:
                self.trace.queries.append(self.render(str(hook.get("sql", "") if isinstance(hook, dict) else hook)))

    def __getitem__(self, name: str) -> Any:
        if name not in self._found:
            self._found[name] = self._look_up(name)
        if self._found[name] is None:
            raise KeyError(name)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._builtins)

    def __len__(self) -> int:
        return len(self._builtins)

    @cached_property
    def _builtin_macros(self) -> Macros:
        macros = builtin_macros(self._dialect, self._adapter, self.trace)
        macros |= fivetran_macros(self._var, self._source, self._adapter, macros)
        return macros

    def _compiled(self, source: str) -> Template:
        template, outline = sandbox.compiled(source)
        if not self._production.target and "target.name" in source and _PRINTS_TARGET.search(source):
            self.trace.defaults.add(str(self._production.target_name))
        self.coverage.follow(outline)
        return template

    def _look_up(self, name: str) -> Any:
        if name == "this":
            return self._relation(self._surroundings.this())
        if name in self._builtins:
            return self._builtins[name]
        if macro := self._macro(name, None):
            return macro
        if name in _BUILTIN_PACKAGES or self._surroundings.has_package(name):
            return _Package(name, self._macro)
        return self._builtin_macros.get(name)

    def _macro(self, name: str, package: str | None) -> Callable[..., Any] | None:
        if package in _BUILTIN_PACKAGES and name in self._builtin_macros:
            return self._override(name) or self._builtin_macros[name]
        source = self._surroundings.macro(name, package)
        if source is None:
            return None

        def call(*arguments: Any, **options: Any) -> Any:
            module = self._compiled(source).make_module(self, shared=True)  # type: ignore[arg-type]
            try:
                return vars(module)[f"macro_{name}"](*arguments, **options)
            except MacroReturn as returned:
                return returned.value

        return call

    def _override(self, name: str) -> Callable[..., Any] | None:
        """A project's own version of a dispatched macro."""
        return self._macro(f"{self._dialect.adapters[0]}__{name}", "") or self._macro(f"default__{name}", "")

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None, **_: Any) -> Any:
        for package in dict.fromkeys((None, macro_namespace)):
            for prefix in (*self._dialect.adapters, "default"):
                if macro := self._macro(f"{prefix}__{macro_name}", package):
                    return macro
        return self._builtin_macros.get(macro_name) or UnknownName(name=macro_name)

    def _dbt_functions(self, target: Target) -> dict[str, Any]:
        profile = {"name": target.production.target_name, "type": target.dialect.adapters[0]}
        profile |= dict.fromkeys(("profile_name", "user"), UNKNOWN_VALUE)
        profile |= dict.fromkeys(("database", "dbname", "project", "catalog"), target.database)
        profile |= dict.fromkeys(("schema", "dataset"), target.schema)
        relations = SimpleNamespace(create=self._adapter.get_relation)
        return {
            COVERAGE: self.coverage,
            DECIDE: self._choices.decide,
            DECIDE_TRUTH: self._choices.decide_truth,
            DECIDE_UNSET: self._choices.decide_unset,
            "ref": self._ref,
            "source": self._source,
            "function": lambda *names: self._adapter.get_relation(target.database, target.schema, names[-1]),
            "var": _Var(self._var, self._surroundings),
            "env_var": self._env_var,
            "config": _Config(self.trace, self._surroundings),
            "is_incremental": lambda: self._choices.decide("is_incremental", False),
            "should_full_refresh": lambda: self._choices.decide("full_refresh", False),
            "adapter": self._adapter,
            "target": profile,
            "api": SimpleNamespace(Relation=relations, Column=SimpleNamespace(translate_type=str)),
            "model": _GraphNode(self.trace, self._surroundings),
            "builtins": SimpleNamespace(ref=self._ref, source=partial(self._source, as_declared=True)),
            "render": self.render,
            "run_query": self._run_query,
            "load_result": lambda name: {"table": self._last_result, "data": self._last_result},
            "statement": lambda *_, caller, **__: self._run_query(caller()) and "",
        }

    def _ref(self, *names: Any, version: object = None, v: object = None, **_: Any) -> DbtRelation:
        names = tuple(name for name in names[:2] if name is not None)  # a package's `ref` may take more
        package = str(names[0]) if len(names) > 1 else None
        return self._relation(
            self._surroundings.ref(unmarked(str(names[-1])), package, v if version is None else version)
        )

    def _source(self, source_name: Any, table_name: Any, *, as_declared: bool = False) -> DbtRelation:
        table = self._surroundings.source(unmarked(str(source_name)), unmarked(str(table_name)))
        return self._relation(table.declared if as_declared and table.is_redirected and table.declared else table)

    def _relation(self, table: Table) -> DbtRelation:
        self.trace.tables.setdefault(table.name, table)
        return DbtRelation(*table.name, self._dialect)

    def _var(self, name: str, default: Any) -> Any:
        value = self._surroundings.variables.get(unmarked(name), default)
        if value is _NO_DEFAULT:
            return UNKNOWN_VALUE
        if isinstance(value, bool):
            return self._choices.decide(f"var {name}", value)
        if isinstance(value, str) and name not in self._production.vars and is_for_development(value):
            self.trace.defaults.add(value.lower())
        return self.render(value) if isinstance(value, str) else plain_data(value)

    def _env_var(self, var: str, default: Any = UNKNOWN_VALUE) -> Any:
        if (value := self._production.env.get(unmarked(var))) is not None:
            return value
        self.trace.defaults.add(unmarked(str(default)).lower())
        return default

    def _run_query(self, sql: object) -> QueryResult:
        self.trace.queries.append(str(sql))
        text = unmarked(str(sql)).lower()
        schemas = re.findall(r"table_schema\s*(?:=|i?like)\s*'([^']*)'", text)
        is_listing = bool(schemas) and "information_schema.tables" in text
        tables = self._adapter.relations_like(schemas) if is_listing else []
        if (named := _tables_named(text)) is not None:
            tables = [*(table for table in tables[:-1] if str(table.name).lower() in named), *tables[-1:]]
        self.trace.missed_listings += len(tables) == 1  # only the one that stands for all others
        rows = [{"table_catalog": t.database, "table_schema": t.schema, "table_name": t.name} for t in tables]
        self._last_result = QueryResult(rows, samples_for(text, self.trace, self._dialect))
        return self._last_result


class _Package:
    def __init__(self, name: str, macro: Callable[[str, str], Any]) -> None:
        self._name = name
        self._macro = macro

    def __getitem__(self, name: str) -> Any:
        """Jinja tries this after attributes, and the sandbox lets it find names that start with an underscore."""
        return self._macro(name, self._name) or UnknownName(name=f"{self._name}.{name}")


class _Var:
    def __init__(self, value: Callable[[str, Any], Any], surroundings: Surroundings) -> None:
        self._value = value
        self._surroundings = surroundings

    def __call__(self, name: str, default: Any = _NO_DEFAULT) -> Any:
        return self._value(name, default)

    def has_var(self, name: str) -> bool:
        return name in self._surroundings.variables


class _Config:
    def __init__(self, trace: Trace, surroundings: Surroundings) -> None:
        self._trace = trace
        self._surroundings = surroundings

    def __call__(self, *given: Mapping[str, Any], **options: Any) -> str:
        self._trace.config.update(*given, **options)
        return ""

    def get(self, name: str, default: Any = None, **_: Any) -> Any:
        value = self._trace.config.get(name, self._surroundings.setting(name))
        return default if value is None else plain_data(value)

    require = get

    def set(self, name: str, value: Any) -> str:
        return self({name: value})

    def __getitem__(self, name: str) -> Any:
        """Jinja tries this for `model.config.materialized`."""
        return self.get(name, "view" if name == "materialized" else None)

    def meta_get(self, name: str, default: Any = None, **_: Any) -> Any:
        return self.get("meta", {}).get(name, default)

    meta_require = meta_get


class _GraphNode:
    def __init__(self, trace: Trace, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        self.config = _Config(trace, surroundings)

    def __getitem__(self, key: str) -> Any:
        name = self._surroundings.this().name
        parts = {"name": name.table, "alias": name.table, "schema": name.schema, "database": name.database}
        if key in parts:
            return parts[key]
        if key == "config":
            return self.config
        raise CannotTell(f"its Jinja reads model.{key}, which only dbt can work out")


def _tables_named(listing: str) -> set[str] | None:
    """The only tables that a query on `information_schema` can find; None unless each of its parts says so."""
    lists = [
        re.search(r"\band\s+(?:lower\()?table_name\)?\s+in\s*\(([^()]*)\)", part) for part in listing.split("union")
    ]
    written = [found[1] for found in lists if found and re.fullmatch(r"(?:\s*'\w+'\s*,?)+", found[1])]
    if len(written) < len(lists) or re.search(r"\bor\b", listing):
        return None
    return {name for names in written for name in re.findall(r"\w+", names)}
