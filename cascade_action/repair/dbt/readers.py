"""What the text of a dbt file says about the tables that it reads, without rendering it."""

import re
from collections.abc import Callable
from fnmatch import fnmatch

from cascade_action.repair.dbt.computed_refs import takes_ref_from_settings
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.repair.dbt.project.redirects import redirected_to
from cascade_action.repair.dbt.project.search import pieces_of
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_quoted, has_table, has_word
from cascade_action.util.text import lossy_text

_CALL = re.compile(r"""\b(ref|source)\s*\(\s*(?:["']([^"']*)["']\s*,\s*)?["']([^"']*)["']\s*\)""")
_VERSION = re.compile(r"(?<=\w)[._]v\d[\d._]*$")


def candidates(inventory: Inventory, diff: SchemaDiff) -> set[str]:
    """The path of every model that may read the table, and of some that do not."""
    names = names_in_project(inventory, diff)
    search = inventory.search
    found = search.using(names)
    computing, unnamed = search.computing_tables | search.assembling_tables, search.reading_any_table
    if computing or search.reading_variables:
        # A name that takes no value from outside is made of the text of the model, its macros and its vars.
        spelling = search.listing_tables.union(*map(search.able_to_spell, names))
        found |= computing & spelling
        unnamed = unnamed | (search.reading_variables & spelling)
    return found | (unnamed and unnamed & search.using(diff.words))


def may_read(
    inventory: Inventory, model: DbtNode, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell
) -> bool:
    """Whether a file that cannot be rendered may read the table, going by its text and that of its macros."""
    own_text = lossy_text(inventory.files[model.path])
    variables = inventory.variables(model.package)
    text = "\n".join([own_text, *(macro.definition.source for macro in inventory.macros.reached_from(own_text))])
    text += "".join(f"\n{value}" for name, value in variables.items() if name in text)
    if any(is_changed(_table_called(inventory, model.package, call)) for call in _CALL.finditer(text)):
        return True
    rest = _CALL.sub("", text).lower()
    names = [name.lower() for name in names_in_project(inventory, diff)]
    if problem.fruitless_listings:
        return _may_look_further(own_text.lower(), rest, problem.fruitless_listings, diff)
    if has_table(rest, names):
        return True
    if not (_names_its_place(inventory, rest, diff) or _may_compute_ref(inventory, rest, diff)):
        return False
    if has_quoted(rest, names):
        return True
    reads_column = any(has_word(rest, word) for word in diff.words) or "include=" not in rest
    return reads_column and model.path in inventory.search.computing_tables


def _may_look_further(own_text: str, all_text: str, listings: str, diff: SchemaDiff) -> bool:
    """Its queries found other tables, so it reads this one only by writing its name or by listing its schema later."""
    name = diff.name
    before = rf"\b(?:from|join|into|update|using)\s+[^\s,()]*|{re.escape(name.schema)}\W?\."
    if re.search(rf"""(?:{before})["`]?\b{re.escape(name.table)}\b""", all_text):
        return True
    return not name.schema or (has_word(own_text, name.schema) and not has_word(listings, name.schema))


def _names_its_place(inventory: Inventory, text: str, diff: SchemaDiff) -> bool:
    """Whether the text names the table's schema or source, out of which a table that Jinja picks has to come."""
    name = diff.name
    places = {name.schema, *(source.source.lower() for source in inventory.sources_called(name.table))}
    patterns = [pattern for pattern in re.findall(r"""["'](\w*%[\w%]*)["']""", text) if pattern != "%"]
    is_listed = any(fnmatch(name.schema, pattern.replace("%", "*")) for pattern in patterns)
    return is_listed or any(has_word(text, place) for place in places if place)


def _may_compute_ref(inventory: Inventory, text: str, diff: SchemaDiff) -> bool:
    """Whether a `ref()` may give the table's model: the text has each piece of its name, or a setting gives the name.

    dbt must know each `ref()` when it parses, before there is a graph or a query's result to take a name from.
    """
    builders = inventory.builders_of(diff.name.table) if re.search(r"ref\s*\(", text) else ()
    is_spelled = any(all(piece.rstrip("s") in text for piece in pieces_of(each.name)) for each in builders)
    return is_spelled or (bool(builders) and takes_ref_from_settings(text))


def tables_named(inventory: Inventory, package: Package, text: str) -> list[Table]:
    """The tables that unbound SQL has in a `ref(…)` or `source(…)`, or after FROM or JOIN."""
    tables = [_table_called(inventory, package, call) for call in _CALL.finditer(text)]
    written = re.findall(r"\b(?:from|join)\s+([\w\"`-]+\.[\w.\"`-]+)", text, re.IGNORECASE)
    return tables + [Table(inventory.target.completed(Name.of(name))) for name in written]


def table_in(inventory: Inventory, package: Package, text: str) -> Table | None:
    """The table of a `ref(…)` or `source(…)` in YAML."""
    call = _CALL.search(re.sub(r",\s*v(?:ersion)?\s*=\s*[\"']?\w+[\"']?", "", text))
    version = re.search(r",\s*v(?:ersion)?\s*=\s*[\"']?(\w+)", text)
    return _table_called(inventory, package, call, version and version[1]) if call else None


def _table_called(inventory: Inventory, package: Package, call: re.Match[str], version: object = None) -> Table:
    function, first, name = call.groups()
    if function == "source":
        return inventory.source(first or "", name, package)
    return inventory.ref(name, package, first, version)


def names_in_project(inventory: Inventory, diff: SchemaDiff) -> set[str]:
    """What SQL, `source()` and `ref()` call the table."""
    table = diff.name.table
    builders = [node for node in inventory.builders_of(table) if not diff.built or node.table == diff.built]
    by_id = (_VERSION.sub("", each).rpartition(".")[2] for each in diff.ids)
    declared = (source.name for source in inventory.sources_called(table))
    names = {table, _VERSION.sub("", table), *by_id, *declared, *(model.name for model in builders)}
    return names | redirected_to(inventory, table, names)
