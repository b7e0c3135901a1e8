"""Jinja as dbt sets it up, kept from Python's internals and held to limits on time and size."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from typing import Any, NamedTuple, NoReturn

from jinja2 import Template, TemplateSyntaxError, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from cascade_action.repair.dbt.template.arms import Outline, is_coverage_call, make_arms_forcible
from cascade_action.repair.dbt.template.branches import make_tests_flippable
from cascade_action.repair.dbt.template.unknowns import UnknownName
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell

_PADDING_METHODS = ("center", "ljust", "rjust", "zfill", "expandtabs", "to_bytes")
_WIDE_FORMAT = re.compile(r"[%:][^%{}\s]*?(\d{7,}|\*|\{)")


class OverLimit(CannotTell):
    """Ends all rendering of a model, whereas an ordinary error ends one branch."""


@dataclass
class Budget:
    deadline: float = field(default_factory=lambda: time.thread_time() + limits.RENDER_SECONDS)
    steps: int = 0

    @property
    def is_out_of_time(self) -> bool:
        return time.thread_time() > self.deadline

    def step(self) -> None:
        self.steps += 1
        if self.steps > limits.LOOP_STEPS:
            raise OverLimit(f"its Jinja takes more than the limit of {limits.LOOP_STEPS:,} steps")
        if self.steps % 16 == 0 and self.is_out_of_time:
            raise OverLimit(f"its Jinja takes longer than the limit of {limits.RENDER_SECONDS:g} seconds")


budget: ContextVar[Budget] = ContextVar("budget")


def run(template: Template, names: Mapping[str, Any]) -> str:
    """Looks names up lazily, which `Template.render` does not."""
    pieces, size = [], 0
    for piece in template.root_render_func(template.new_context(names, shared=True)):  # type: ignore[arg-type]
        size = _within_size(size + len(piece))
        pieces.append(piece)
    return "".join(pieces)


class Compiled(NamedTuple):
    template: Template
    outline: Outline


@lru_cache(maxsize=2048)
def compiled(source: str) -> Compiled:
    tree = _ENVIRONMENT.parse(source)
    make_tests_flippable(tree)
    outline = make_arms_forcible(tree, str(hash(source)))
    _Metered().visit(tree)
    tree.set_environment(_ENVIRONMENT)
    return Compiled(_ENVIRONMENT.from_string(tree), outline)


def syntax_error(source: str) -> TemplateSyntaxError | None:
    try:
        _ENVIRONMENT.parse(source)
    except TemplateSyntaxError as error:
        return error
    except RecursionError:
        pass  # rendering it reports that
    return None


def _within_size(size: int) -> int:
    if size > limits.RENDERED_CHARACTERS:
        raise OverLimit(f"its Jinja makes a value larger than the limit of {limits.RENDERED_CHARACTERS:,} characters")
    return size


def _size(value: object, depth: int = 0) -> int:
    """About how long it is when printed. Each step counts, as a list can hold another many times over."""
    if not isinstance(value, list | tuple | dict):
        return len(value) if isinstance(value, str) else 1
    if depth > 1:
        budget.get().step()
    total = 1
    for item in value.values() if isinstance(value, dict) else value:
        total = _within_size(total + _size(item, depth + 1))
    return total


def _sized(value: Any) -> Any:
    _within_size(_size(value))
    return value


def _stepping(items: Iterable[Any]) -> Iterator[Any]:
    meter = budget.get()
    for item in items:
        meter.step()
        yield item


def _guard_growth(name: str, subject: object, arguments: list[Any]) -> None:
    """Refuses, before it is made, a string that would be far larger than what it is made from."""
    length = len(subject) if isinstance(subject, Sized) else 1
    numbers = [abs(item) for item in arguments if isinstance(item, int)]
    if name in (*_PADDING_METHODS, "indent", "batch", "slice", "round", "tojson"):
        lines = subject.count("\n") + subject.count("\t") + 1 if isinstance(subject, str) else 1
        _within_size(max(numbers, default=0) * lines)
    elif name == "replace" and len(arguments) > 1:
        _within_size(str(subject).count(str(arguments[0])) * len(str(arguments[1])))
    elif name == "join" and arguments and isinstance(arguments[0], Sized):
        _within_size(length * len(arguments[0]))
    elif name in ("format", "format_map", "%") and isinstance(subject, str) and _WIDE_FORMAT.search(subject):
        _within_size(max(numbers + [int(digits) for digits in re.findall(r"\d{7,12}", subject)], default=0))


def _guarded_filter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    skipped = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def guarded(*arguments: Any, **options: Any) -> Any:
        _guard_growth(name, arguments[skipped], [*arguments[skipped + 1 :], *options.values()])
        return _sized(function(*arguments, **options))

    return guarded


class _Metered(NodeTransformer):
    def visit_For(self, node: nodes.For) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        node.iter = _filtered(node.iter, "dbt__stepping")
        return node

    def visit_Concat(self, node: nodes.Expr) -> nodes.Node:  # noqa: N802
        return _filtered(self.generic_visit(node), "dbt__sized")

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:  # noqa: N802
        self.generic_visit(node)
        node.node = _filtered(node.node, "dbt__sized")
        return node


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class _Snapshots(Extension):
    tags = {"snapshot"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        line = next(parser.stream).lineno
        parser.stream.expect("name")
        body = parser.parse_statements(("name:endsnapshot",), drop_needle=True)
        return [*body, nodes.Output([nodes.TemplateData("\n;")], lineno=line)]


class _Generator(CodeGenerator):
    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:  # noqa: N802
        """Most calls are those that `arms.py` has put in. They need none of the sandbox's checks, which are slow."""
        if not is_coverage_call(node):
            return super().visit_Call(node, frame, forward_caller=forward_caller)
        assert isinstance(node.node, nodes.Getattr)
        self.visit(node.node.node, frame)
        self.write(f".{node.node.attr}(")
        for argument in node.args:
            self.visit(argument, frame)
            self.write(", ")
        return self.write(")")


class _Sandbox(SandboxedEnvironment):
    code_generator_class = _Generator
    intercepted_binops = frozenset(("*", "**", "+", "%"))

    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        raise OverLimit(f"its Jinja reaches for Python's internals ({attribute}), which the sandbox forbids")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "%":
            _guard_growth(operator, left, list(right) if isinstance(right, tuple) else [right])
        elif operator != "+" and isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * (abs(right) if operator == "**" else 1) + right.bit_length()
            _within_size(bits * 1000)
        elif operator == "*" and (isinstance(left, int) or isinstance(right, int)):
            count, repeated = (left, right) if isinstance(left, int) else (right, left)
            _within_size(count * _size(repeated) if isinstance(repeated, Sized) else 0)
        result = super().call_binop(context, operator, left, right)
        _within_size(len(result) if isinstance(result, str | list) else 0)
        return result

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        budget.get().step()
        if isinstance(function, Undefined):
            return function(*arguments, **options)
        method = getattr(function, "__wrapped__", function)
        owner = getattr(method, "__self__", None)
        if isinstance(owner, str | int):
            _guard_growth(method.__name__, owner, [*arguments, *options.values()])
        result = super().call(context, function, *arguments, **options)
        _within_size(len(owner) if isinstance(owner, list) else len(result) if isinstance(result, str) else 0)
        return result

    def concat(self, pieces: Iterable[str]) -> str:
        pieces = list(pieces)
        _within_size(sum(map(len, pieces)))
        return "".join(pieces)


def _environment() -> _Sandbox:
    environment = _Sandbox(
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", _Snapshots],
        undefined=UnknownName,
        keep_trailing_newline=True,
        optimized=False,  # folding constants would run a template's expressions outside any budget
    )
    filters = environment.filters
    for name in ("center", "indent", "batch", "slice", "replace", "join", "format", "round", "tojson"):
        filters[name] = _guarded_filter(name, filters[name])
    filters.update(dict.fromkeys(("as_bool", "as_native", "as_number", "as_text"), lambda value: value))
    filters.update(dbt__stepping=_stepping, dbt__sized=_sized)
    return environment


_ENVIRONMENT = _environment()
GLOBALS = {name: _ENVIRONMENT.globals[name] for name in ("range", "dict", "namespace", "cycler", "joiner")}
