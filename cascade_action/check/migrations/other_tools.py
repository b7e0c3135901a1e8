"""Migrations that Cascade has no reader for, such as those of Rails or Knex, and the tables that they may name."""

import re
from collections.abc import Iterator

from cascade_action.check.migrations.file_kinds import is_in_migrations, is_of_tests
from cascade_action.repair.migrations import Migrations

_CODE = re.compile(
    r"\.(?:py|rb|[cm]?[jt]s|coffee|go|java|kts?|scala|groovy|clj|edn|[cf]s|vb|php|exs?|rs|swift|dart|hcl|p?g?sql\.\w+)$"
)
_NOT_RUN = re.compile(
    r"\.(?:mdx?|txt|rst|adoc|html|csv|log|snap|sum|lock|mako)$|snapshot\.(?:json|cs)$|\.designer\.cs$|/env\.py$"
    r"|/down\.ya?ml$|[._](?:test|spec)\.\w+$|/(?:conftest|test_\w+)\.py$|/specs?/",
    re.IGNORECASE,
)
_MARKS = re.compile(
    r"\b(?:exports\.up|export (?:const|(?:async )?function) up)\b|\bqueryInterface\.|\[Migration\(\d"
    r"|\bgormigrate\.|\bmigrationBuilder\.|\bSchema::(?:table|create|drop|rename)|\bimpl MigrationTrait\b"
)
_BREAKING_DDL = re.compile(
    r"\b(?:alter\s+table\s(?P<altered>(?:(?!alter\s+table)[^;]){1,200}?)\b(?:rename|modify|change|set\s+schema|(?:drop|alter)"
    r"(?!\s+(?:constraint|index|not|default|table)\b))\b"
    r"|(?:rename\s+table|sp_rename)\s(?P<renamed>.{1,100})|drop\s+(?:table|view)\s(?P<dropped>[^;\n]{1,100}))",
    re.IGNORECASE,
)
_CREATES = re.compile(r"\bcreate\s[\w\s]{0,30}?(?:table|view)\b", re.IGNORECASE)
_BREAKING_CALL = re.compile(r"\b(?:drop|remove|rename|alter|change)_?column\b|\b(?:drop|rename)_?table\b", re.I)
_WORDS = (re.compile(r"\w+"), re.compile(r"""(?<=["'`])\w[\w -]*+(?=["'`])"""))
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


def possible_tables(path: str, old: str, text: str, migrations: Migrations) -> dict[str, int]:
    """The names of the tables that a changed file may migrate, each with its first place. `old` is its earlier text.

    In a migration, that is every word. Any other file counts where it gains DDL, or a call such as `dropColumn`.
    """
    if _NOT_RUN.search(f"/{path}") or is_of_tests(path):
        return {}
    is_marked = _CODE.search(path) and (is_in_migrations(path) or _MARKS.search(text))
    spans = [(0, len(text))]
    if not (is_marked or migrations.is_history(path)):
        rebuilds, had = bool(_CREATES.search(text)), {line.strip() for line in old.splitlines()}
        text = "\n".join(" " * len(line) if line.strip() in had else line for line in text.split("\n"))
        spans = [(0, len(text))] if _BREAKING_CALL.search(text) else list(_tables_in_ddl(text, rebuilds))
    places: dict[str, int] = {}
    for found in (found for span in spans for pattern in _WORDS for found in pattern.finditer(text, *span)):
        for name in _spellings(found[0]):
            places.setdefault(name, found.start())
    return dict(sorted(places.items(), key=lambda item: item[1]))


def _tables_in_ddl(text: str, rebuilds: bool) -> Iterator[tuple[int, int]]:
    """A job that drops a table and `rebuilds` it is a model, and no migration."""
    statements = (found for found in _BREAKING_DDL.finditer(text) if not (rebuilds and found["dropped"]))
    return (found.span(found.lastgroup or 0) for found in statements)


def _spellings(word: str) -> list[str]:
    """A model's class, as `OrderItem`, also gives `order_items`."""
    snake = _HUMP.sub("_", word).lower()
    plurals = [f"{snake}s", f"{snake}es", f"{snake[:-1]}ies"] if word[0].isupper() and not word.isupper() else []
    return [word.lower(), snake, *plurals]
