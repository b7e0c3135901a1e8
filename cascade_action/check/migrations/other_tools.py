"""Migrations that Cascade has no reader for, such as those of Rails or Knex, and the tables that they may name."""

import re
from collections.abc import Iterator

from cascade_action.repair.migrations import Migrations

_CODE = (
    r"\.(?:py|rb|[cm]?[jt]s|coffee|go|java|kts?|scala|groovy|clj|edn|[cf]s|vb|php|exs?|rs|swift|dart|hcl|p?g?sql\.\w+)$"
)
_IN_FOLDER = re.compile(rf"/(?:\w*migrations?|migrate|changelogs?|evolutions)/.*{_CODE}", re.IGNORECASE)
_NOT_RUN = re.compile(
    r"\.(?:md|txt|rst|snap|sum|lock|mako)$|snapshot\.(?:json|cs)$|\.designer\.cs$|/env\.py$|/down\.ya?ml$"
    r"|[._](?:test|spec)\.\w+$|/(?:tests?|specs?|__tests__)/",
    re.IGNORECASE,
)
_MARKS = re.compile(
    r"\b(?:exports\.up|export (?:const|(?:async )?function) up)\b|\bqueryInterface\.|\[Migration\(\d"
    r"|\bgormigrate\.|\bmigrationBuilder\.|\bSchema::(?:table|create|drop|rename)|\bimpl MigrationTrait\b"
)
_WORDS = (re.compile(r"\w+"), re.compile(r"""(?<=["'`])\w[\w -]*+(?=["'`])"""))
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


def is_other_migration(path: str, text: str, migrations: Migrations) -> bool:
    if _NOT_RUN.search(f"/{path}"):
        return False
    is_marked = re.search(_CODE, path) and _MARKS.search(text)
    return bool(is_marked or _IN_FOLDER.search(f"/{path}")) or migrations.is_history(path)


def possible_tables(text: str) -> Iterator[tuple[str, int]]:
    """Each word as a table's name, with its first place. A model's class, as `OrderItem`, also gives `order_items`."""
    places: dict[str, int] = {}
    for pattern in _WORDS:
        for found in pattern.finditer(text):
            for name in _spellings(found[0]):
                places.setdefault(name, found.start())
    return iter(sorted(places.items(), key=lambda item: item[1]))


def _spellings(word: str) -> list[str]:
    snake = _HUMP.sub("_", word).lower()
    plurals = [f"{snake}s", f"{snake}es", f"{snake[:-1]}ies"] if word[0].isupper() and not word.isupper() else []
    return [word.lower(), snake, *plurals]
