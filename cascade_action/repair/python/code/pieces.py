"""The pieces of a string, each with where it is written, and the forks between alternative stretches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar, cast

from cascade_action.repair.python.code.budget import spend
from cascade_action.sql import limits
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import Span

Part = TypeVar("Part")


class LiteralId(NamedTuple):
    """A string in the code, with those adjacent to it. An edit within strings keeps every id."""

    path: str
    number: int


class TextPiece(NamedTuple):
    text: str
    span: Span
    is_verbatim: bool = False  # the file has this very text at `span`
    literal: LiteralId | None = None
    hole: str = ""  # the name of the unknown value for which `text` stands
    is_default: bool = False  # of a setting that production may give another value
    tag: Span | None = None  # the outermost placeholder that brought it in


Pieces = tuple[TextPiece, ...]


@dataclass(frozen=True, eq=False)
class Fork(Generic[Part]):
    """Alternative stretches of a string or a list. Forks with one key take the same option."""

    key: object
    options: tuple[tuple["Part | Fork[Part]", ...], ...]


def text_in(pieces: Iterable[TextPiece]) -> str:
    return "".join(piece.text for piece in pieces)


def leaves(parts: Sequence[Part | Fork[Part]]) -> Iterator[Part]:
    spend(len(parts) + 1)
    for part in parts:
        if isinstance(part, Fork):
            for option in cast(Fork[Part], part).options:
                yield from leaves(option)
        else:
            yield part


def expanded(parts: Sequence[Part | Fork[Part]]) -> list[tuple[Part, ...]]:
    """Every combination of options if there are few, and otherwise each option once."""
    pending: list[dict[object, int]] = [{}]
    for chosen in pending:
        met: dict[object, int] = {}
        tuple(_flat(parts, chosen, met))
        free = [key for key in met if key not in chosen]
        for index, key in enumerate(free):
            pending += [chosen | dict.fromkeys(free[:index], 0) | {key: other} for other in range(1, met[key])]
        if len(pending) > limits.COMBINED_BRANCHES:
            pending = [{}, *_each_option(parts, {})]
            break
    if len(pending) > limits.BRANCHES:
        raise CannotTell(f"its Python makes a string in more than the limit of {limits.BRANCHES} ways")
    return list(dict.fromkeys(tuple(_flat(parts, chosen, {})) for chosen in pending))


def forked(key: object, first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    shorter = min(len(first), len(second))
    same = next((index for index in range(shorter) if first[index] != second[index]), shorter)
    return first if same == len(first) == len(second) else (*first[:same], Fork(key, (first[same:], second[same:])))


def _flat(parts: Sequence[Part | Fork[Part]], chosen: Mapping[object, int], met: dict[object, int]) -> Iterator[Part]:
    spend(len(parts) + 1)
    for part in parts:
        if isinstance(part, Fork):
            met[part.key] = len(part.options)
            yield from _flat(cast(Fork[Part], part).options[chosen.get(part.key, 0)], chosen, met)
        else:
            yield part


def _each_option(parts: Sequence[Part | Fork[Part]], chosen: dict[object, int]) -> Iterator[dict[object, int]]:
    for fork in (part for part in parts if isinstance(part, Fork)):
        for index, option in enumerate(fork.options):
            if index:
                yield chosen | {fork.key: index}
            yield from _each_option(option, chosen | {fork.key: index})
