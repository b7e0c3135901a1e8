"""The values of JavaScript that Cascade can work out, and the names that hold them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from cascade_action.repair.frameworks.model import text_in
from cascade_action.repair.placeholders.rendering import Piece


class NotText(Exception):
    """Only running the code would give its value."""


@dataclass(frozen=True)
class JsText:
    pieces: list[Piece]

    def __str__(self) -> str:
        return text_in(self.pieces)


Lazy = Callable[[], "JsValue"]  # worked out on demand, so that what nothing uses need not be text
JsValue = JsText | list["JsValue"] | Mapping[str, Lazy] | Callable[[Sequence["JsValue"]], "JsValue"]


@dataclass(frozen=True)
class JsScope:
    path: str  # of the file whose code this is
    names: Mapping[str, Lazy]
    texts: Mapping[str, str] = field(default_factory=dict)  # as in `JsBlock`, for all that its code can reach

    def with_names(self, names: Mapping[str, Lazy], texts: Mapping[str, str]) -> "JsScope":
        joined = {name: f"{self.texts.get(name, '')}\n{text}" for name, text in texts.items()}
        return JsScope(self.path, {**self.names, **names}, {**self.texts, **joined})


def as_text(value: JsValue) -> JsText:
    if not isinstance(value, JsText):
        raise NotText
    return value


def called(function: Sequence[JsValue], given: list[JsValue]) -> JsValue:
    if not (function and callable(function[0])):
        raise NotText
    return function[0](given)


def described(value: JsValue) -> str:
    """The words that hidden code could take from an argument."""
    if isinstance(value, list):
        return ", ".join(map(described, value))
    if isinstance(value, JsText):
        return f'"{value}"'
    return '"*"'  # an object or a function may give any name


def same(value: JsValue) -> JsValue:
    return value


def not_text() -> JsValue:
    raise NotText
