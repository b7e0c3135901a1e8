"""Placeholders for macros that are not installed and for the results of queries that are not run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from jinja2 import Undefined

from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import SAMPLE_VALUES, UNKNOWN

ANY_ITEM = f"{UNKNOWN}item"


class AnyItem(str):
    """The item of a forced loop over an empty list. Each of its attributes is the same again."""

    __slots__ = ()

    def __new__(cls) -> "AnyItem":
        return super().__new__(cls, ANY_ITEM)

    def __getitem__(self, key: object) -> "AnyItem":
        return self

    def get(self, *_: object) -> "AnyItem":
        return self


class WholeTable:
    """A relation. A macro that is given one may read any of its columns."""


@dataclass(frozen=True)
class UnknownCall:
    """Renders as a SQL function of its arguments, so the rest of the query can still be understood."""

    macro: str
    arguments: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{OPAQUE_CALL}({', '.join(_as_sql([self.macro, *self.arguments]))})"

    def _refuse(self) -> NoReturn:
        raise CannotTell(f"it depends on the result of {self.macro}(), a macro that is not in the repository")

    def __bool__(self) -> bool:
        self._refuse()

    def __iter__(self) -> Iterator[Any]:
        self._refuse()


class UnknownName(Undefined):
    """A name that nothing defines. It prints as nothing, as in dbt, but can be called: it may be a package's macro."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("jinja_pass_arg", "unsafe_callable", "alters_data"):
            raise AttributeError(name)
        return UnknownName(name=f"{self._undefined_name}.{name}")

    def __call__(self, *arguments: Any, **options: Any) -> UnknownCall:  # type: ignore[override]
        given = {key: value for key, value in options.items() if key not in ("_loop_vars", "_block_vars", "caller")}
        inside = [options["caller"]()] if "caller" in options else []
        return UnknownCall(str(self._undefined_name), (*arguments, *given.values(), *inside))


class _Row:
    def __init__(self, known: Mapping[str, str], samples: tuple[str, ...]) -> None:
        self._known = known
        self._samples = samples

    def __getitem__(self, key: object) -> str:
        return self._known.get(str(key).lower(), self._samples[0])

    def __iter__(self) -> Iterator[str]:
        return iter(self._samples)

    def values(self) -> tuple[str, ...]:
        return self._samples

    def dict(self) -> "_Row":
        return self


class QueryResult:
    """A table with at least one row, so that loops over it are entered. What is not known is a sample value."""

    column_names = SAMPLE_VALUES

    def __init__(self, known: Sequence[Mapping[str, str]] = (), samples: tuple[str, ...] = SAMPLE_VALUES) -> None:
        self._rows = [_Row(row, samples) for row in known or [{}]]
        self.rows = self.columns = self

    def __getitem__(self, key: object) -> _Row:
        return self._rows[0]

    def __iter__(self) -> Iterator[_Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def _as_sql(arguments: list[Any]) -> Iterator[str]:
    for argument in arguments:
        if isinstance(argument, WholeTable):
            yield f"(select {OPAQUE_CALL}(*) from {argument})"
        elif isinstance(argument, UnknownCall):
            yield str(argument)
        elif isinstance(argument, Mapping):
            yield from _as_sql([*argument.keys(), *argument.values()])
        elif isinstance(argument, list | tuple):
            yield from _as_sql(list(argument))
        else:
            yield "'" + " ".join(str(argument).replace("'", " ").replace("\\", " ").split()) + "'"
