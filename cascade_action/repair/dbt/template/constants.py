"""The names that are the same in every dbt template, such as `return`, `exceptions` and `modules`."""

import datetime
import json
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

from cascade_action.repair.dbt.template import sandbox
from cascade_action.repair.dbt.template.marks import MARK_OUTPUT, marked
from cascade_action.repair.documents import load_text
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_VALUE

_NESTED_REPEAT = re.compile(r"[+*}|][^()]*\)[+*{]")


class CompilerError(Exception):
    """The template itself refuses to go on."""


class MacroReturn(Exception):
    """Carries the value of `return(…)` out of a macro."""

    def __init__(self, value: Any = None) -> None:
        self.value = value


class _Graph:
    def __getitem__(self, key: str) -> NoReturn:
        raise CannotTell(f"its Jinja reads graph.{key}, which only dbt can work out")


def _raise(kind: type[Exception]) -> Callable[..., NoReturn]:
    def throw(value: Any = None, *_: Any) -> NoReturn:
        raise kind(value)

    return throw


def _regex_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """No budget can interrupt a regular expression, so those that can take for ever are refused."""

    def guarded(pattern: str, *arguments: Any, **options: Any) -> Any:
        if _NESTED_REPEAT.search(pattern) or len(re.findall(r"[*+]", pattern)) > 8:
            raise sandbox.OverLimit("its Jinja uses a regular expression that may never finish")
        return function(pattern, *arguments, **options)

    return guarded


def _nothing(*_: Any, **__: Any) -> str:
    return ""


class _FixedClock(datetime.datetime):
    """Two renderings are compared, so both must see the same time."""

    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> "_FixedClock":
        return cls(2026, 1, 1, tzinfo=tz)

    utcnow = today = now


class _FixedDay(datetime.date):
    @classmethod
    def today(cls) -> "_FixedDay":
        return cls(2026, 1, 1)


CONSTANTS: dict[str, Any] = sandbox.GLOBALS | {
    MARK_OUTPUT: marked,
    "execute": True,
    "return": _raise(MacroReturn),
    "log": _nothing,
    "print": _nothing,
    "exceptions": SimpleNamespace(raise_compiler_error=_raise(CompilerError), warn=_nothing),
    "load_relation": lambda relation: relation,
    "flags": SimpleNamespace(FULL_REFRESH=False, WHICH="run"),
    "graph": _Graph(),
    "invocation_id": "00000000-0000-4000-8000-000000000000",
    "project_name": UNKNOWN_VALUE,
    "dbt_version": "1.10.0",
    "run_started_at": _FixedClock.now(datetime.UTC),
    "tojson": lambda value, *_, **__: json.dumps(value, default=str),
    "fromjson": lambda text, default=None: json.loads(text),
    "fromyaml": lambda text, default=None: load_text(str(text)),
    "zip": lambda *lists: list(zip(*lists, strict=False)),
    "set": lambda items, default=None: list(dict.fromkeys(items)),
    "modules": SimpleNamespace(
        datetime=SimpleNamespace(
            datetime=_FixedClock, date=_FixedDay, time=datetime.time, timedelta=datetime.timedelta
        ),
        pytz=SimpleNamespace(timezone=lambda name: datetime.UTC, utc=datetime.UTC),
        re=SimpleNamespace(
            **{name: _regex_function(getattr(re, name)) for name in ("match", "search", "sub", "split", "findall")},
            escape=re.escape,
            IGNORECASE=re.IGNORECASE,
            I=re.IGNORECASE,
        ),
    ),
}
