"""What a variable of SQLMesh can hold, and those that SQLMesh sets itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from cascade_action.repair.frameworks.model import output, text_in
from cascade_action.repair.placeholders.rendering import Piece
from cascade_action.repair.sqlmesh.syntax import unquoted
from cascade_action.sql.source_map import Span

# Any days will do for a proof. These let made-up rows through `between @start_ds and @end_ds`.
_DAYS = {"start": (1971, 1, 1), "end": (2099, 1, 1), "execution": (2099, 1, 2), "latest": (2099, 1, 2)}


@dataclass(frozen=True)
class MacroValue:
    pieces: list[Piece]
    items: list["MacroValue"] | None = None  # of a list
    call: Callable[[Sequence["MacroValue"]], "MacroValue"] | None = None  # of a lambda

    @property
    def name(self) -> str:
        """What it gives within a word, as in `total_@{x}`."""
        text = text_in(self.pieces)
        return unquoted(text if text.startswith("'") else text.rpartition(".")[2])


def constant(value: object, span: Span) -> MacroValue:
    """A value of the config file as SQL."""
    if isinstance(value, list):
        items = [constant(item, span) for item in value]
        return MacroValue([output(f"[{', '.join(text_in(item.pieces) for item in items)}]", span)], items)
    is_bare = value is None or isinstance(value, int | float)
    text = str(value).replace("None", "null") if is_bare else "'" + str(value).replace("'", "''") + "'"
    return MacroValue([output(text, span)])


def _times() -> dict[str, object]:
    found: dict[str, object] = {}
    for prefix, day in _DAYS.items():
        time = datetime(*day, tzinfo=UTC)
        found |= {f"{prefix}_{suffix}": f"{time:%Y-%m-%d}" for suffix in ("ds", "date")}
        found |= {f"{prefix}_{suffix}": f"{time:%Y-%m-%d %H:%M:%S}" for suffix in ("dt", "dtntz", "ts", "tstz")}
        seconds = int(time.timestamp())
        found |= {f"{prefix}_epoch": seconds, f"{prefix}_millis": seconds * 1000, f"{prefix}_hour": 0}
    return found


TIMES = _times()
