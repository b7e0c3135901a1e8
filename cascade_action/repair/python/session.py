"""What the rest of a module shows about the tables that a query names without a schema."""

import re
from collections.abc import Collection

from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table
from cascade_action.util.lazy import cached_property

_TEMPORARY = re.compile(
    r"""\.(?:create\w*TempView|register\w*)\(\s*["'](\w+)["']"""
    r"|\bcreate\s+(?:or\s+replace\s+)?(?:\w+\s+)?temp(?:orary)?\s+(?:table|view)\s+(?:if\s+not\s+exists\s+)?(\w+)\b(?!\.)",
    re.IGNORECASE,
)
_CREATED = re.compile(
    r"""\bcreate\s+(?:or\s+replace\s+)?(?:table|view)\s+(?:if\s+not\s+exists\s+)?(\w+)\b(?!\.)"""
    r"""|\.to_sql\(\s*["'](\w+)["']""",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"^[ \t]*(\w+)[ \t]*=", re.MULTILINE)
_NO_WAREHOUSE = re.compile(
    r"^[ \t]*(?:import|from)\b.*?(sqlite|salesforce|pandasql|google\.ads|cassandra)", re.I | re.M
)
_CHOICE = re.compile(
    r"""["']\s*((?:use\s+(?:(?:database|catalog|schema)\s+)?|set\s+search_path\s*(?:to|=)\s*)"""
    r"""([^\s;"']+))(?:,[\w ,]+)?[;\s]*["']""",
    re.IGNORECASE,
)
# In a pipeline of Databricks, `live` stands for the schema that its settings give.
_PIPELINE = re.compile(r"\bdlt\.(?:table|view)\b|\b(?:live|streaming)\s+(?:table|view)\b", re.IGNORECASE)
_LIVE = re.compile(r"\blive\.(\w+)", re.IGNORECASE)
_SPARK_CHOICE = re.compile(r"""\.setCurrent(Database|Catalog)\((?:["'](\w+)["']\))?""")


class ModuleSession:
    """The schemas and views that a module's text chooses and makes. A connection's state is not followed."""

    def __init__(self, code: str) -> None:
        self._code = code

    @cached_property
    def tables(self) -> dict[Name, Table]:
        """The module's temporary views, which hide any table of their name."""
        views = {Name("", "", name): Table(Name("", "", f"{UNKNOWN}own_{name}")) for name in self._names(_TEMPORARY)}
        live = self._names(_LIVE) if _PIPELINE.search(self._code) else ()
        return views | {Name("", "live", name): Table(Name("", UNKNOWN_VALUE, name)) for name in live}

    @cached_property
    def opening(self) -> str:
        """The statements with which it chooses a database or a schema, where it leaves no doubt of them."""
        return "" if self._is_unsettled else "".join(f"{each};\n" for each in self._choices)

    def later_tables(self, sql: str) -> frozenset[str]:
        """The variables that this SQL may set for later queries, which take them only as a table's name."""
        return frozenset()

    def doubt(self, bare: Collection[str]) -> str:
        """Why one of these tables, which a query names without a schema, may not be the warehouse's; or empty."""
        own = self._names(_CREATED) | (self._names(_VARIABLE) if "duckdb" in self._code else set())
        if shadowed := own.intersection(bare):
            return f"{min(shadowed)} may be a table that this file makes; write its schema"
        if bare and (library := _NO_WAREHOUSE.search(self._code)):
            return f"it may be for {library[1].lower()} and not for the warehouse; write its table's schema"
        return "this file chooses among schemas; write its table's own" if bare and self._is_unsettled else ""

    @cached_property
    def _choices(self) -> dict[str, str]:
        code = _SPARK_CHOICE.sub(lambda call: f'"use {call[1]} {call[2] or "?"}"', self._code)
        return {found[1].lower(): found[2] for found in _CHOICE.finditer(code)}

    @property
    def _is_unsettled(self) -> bool:
        kinds = {statement.removesuffix(name.lower()) for statement, name in self._choices.items()}
        return len(kinds) < len(self._choices) or not all(re.fullmatch(r"[\w.]+", n) for n in self._choices.values())

    def _names(self, pattern: re.Pattern[str]) -> set[str]:
        return {found[found.lastindex or 0].lower() for found in pattern.finditer(self._code)}
