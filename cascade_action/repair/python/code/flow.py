"""The state of one pass over a module, and the places where values leave the code that Cascade follows."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

from cascade_action.repair.python.code.budget import Budget
from cascade_action.repair.python.code.module import PythonModule
from cascade_action.repair.python.code.sources import module_name
from cascade_action.repair.python.code.values import DictValue, EntryPoint, Frame, Opaque, Value, any_of
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.production import Production
from cascade_action.sql.source_map import Span


class Fate(Enum):
    """What becomes of a value."""

    PASSED = auto()  # to code that is not followed
    EXPOSED = auto()  # returned to unknown callers, or left where a framework may find it
    GLOBAL = auto()  # a module keeps it under a name
    LOCAL = auto()  # it is a variable's last value
    PART = auto()  # another string is made from it
    KEY = auto()  # it is compared, or looked up in a known dict
    PROSE = auto()  # a docstring, a log line, an error's message or a label


@dataclass(frozen=True, eq=False)
class Invocation:
    """A call with its arguments worked out."""

    name: str  # dotted, as far as the code shows: `pandas.read_sql`
    span: Span
    arguments: Sequence[Value] = ()
    named: DictValue = field(default_factory=DictValue)
    has_more: bool = False  # an unknown `*` may give further arguments
    dag: DictValue | None = None  # the arguments of the Airflow DAG that is being defined

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    def get(self, position: int | None, *names: str) -> Value | None:
        if position is not None and position < len(self.arguments):
            return self.arguments[position]
        return next((self.named.entries[name] for name in names if name in self.named.entries), None)


class Sink(NamedTuple):
    value: Value
    fate: Fate
    entries: tuple[EntryPoint, ...]  # it happens only if these are called with unknown arguments
    call: Invocation | None = None
    name: str = ""  # of the argument or the global
    path: str = ""  # of the module whose pass came to it


class Modules(Protocol):
    production: Production
    budget: Budget

    def module(self, path: str) -> PythonModule:
        """Raises `CannotTell`."""

    def path_of(self, dotted: str, importer: str) -> str | None:
        """The file that an import means, if it is at hand."""

    def is_set_outside(self, owner: str, name: str) -> bool:
        """Whether any file assigns to this attribute of a module or a class."""


class Flow:
    """One pass over a module, and over as much of other modules as that uses."""

    def __init__(self, path: str, modules: Modules, execute: Callable[[Sequence[ast.stmt], Frame, "Flow"], bool]):
        self.path, self.modules = path, modules
        self.budget = Budget("its Python", limits.PYTHON_STEPS)
        self.sinks: list[Sink] = []
        self.followed: set[ast.AST] = set()  # the references to functions that were followed with their arguments
        self.missed: set[ast.AST] = set()  # and those that at some time were not
        self.entries: tuple[EntryPoint, ...] = ()
        self.calls: list[ast.AST] = []  # the functions that are under way
        self.dag: DictValue | None = None
        self.widgets: dict[object, Value | None] = {}  # those of Databricks, each with its default
        self._execute = execute
        self._globals: dict[str, Frame] = {}

    def execute(self, body: Sequence[ast.stmt], frame: Frame) -> bool:
        """Whether it can come to its end."""
        return self._execute(body, frame, self)

    def sink(self, value: Value, fate: Fate, call: Invocation | None = None, name: str = "") -> None:
        if not isinstance(value, Opaque):
            self.sinks.append(Sink(value, fate, self.entries, call, name, self.path))

    def span(self, node: ast.expr, frame: Frame) -> Span:
        return self.modules.module(frame.path).span(node)

    @contextmanager
    def under(self, entries: tuple[EntryPoint, ...]) -> Iterator[None]:
        outer, self.entries = self.entries, entries
        yield
        self.entries = outer

    @property
    def paths(self) -> Collection[str]:
        """The paths of the modules that it went through."""
        return self._globals.keys()

    def globals_of(self, path: str) -> Frame:
        """A module's globals after its statements. Those of a circular import are as far as they have come."""
        if path not in self._globals:
            body = self.modules.module(path).tree.body
            self._globals[path] = frame = Frame(path)
            calls, dag, self.calls = self.calls, self.dag, []
            with self.under(()):
                self.execute(body, frame)
            self.calls, self.dag = calls, self.dag if path == self.path else dag
        return self._globals[path]

    def lookup(self, name: str, frame: Frame, seen: frozenset[Opaque] = frozenset()) -> Value | None:
        scope: Frame | None = frame
        while scope:
            if name in scope.names and (scope is frame or not scope.is_class):
                value = self.resolved(scope.names[name], seen)
                is_shared = scope is not frame or not scope.outer
                is_unstable = is_shared and name in self.modules.module(scope.path).unstable
                is_unstable |= not scope.outer and self.modules.is_set_outside(module_name(scope.path), name)
                return any_of((value, Opaque(name))) if is_unstable else value
            for module in reversed(scope.starred):
                wanted = Opaque(dotted(module.name, name), module.importer)
                if (value := self.resolved(wanted, seen)) != wanted:
                    return value
            scope = scope.outer
        return None

    def resolved(self, value: Value, seen: frozenset[Opaque] = frozenset()) -> Value:
        """What an imported name is in its own module. That is read only now, when the name is used."""
        if not (isinstance(value, Opaque) and value.importer) or value in seen:
            return value
        home, _, name = value.name.rpartition(".")
        path = self.modules.path_of(home if home.strip(".") else value.name[: -len(name)], value.importer)
        try:
            if path:
                self.modules.module(path)
        except CannotTell:
            return value  # so it is a hole
        found = self.lookup(name, self.globals_of(path), seen | {value}) if path else None
        return value if found is None else found


def dotted(owner: str, name: str) -> str:
    """`.tables` for `tables` in the package `.`."""
    return owner + name if owner.endswith(".") else f"{owner}.{name}"
