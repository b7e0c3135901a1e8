"""Finds the models that read a table: by text first, then by binding those that are left."""

import re
from fnmatch import fnmatch

from cascade_action.repair.analysis.project_binder import ProjectBinder
from cascade_action.repair.dbt.project.layout import Package
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.dbt.project.search import has_word
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.util.text import lossy_text

_CALL = re.compile(r"""\b(ref|source)\s*\(\s*(?:["']([^"']*)["']\s*,\s*)?["']([^"']*)["']\s*\)""")


def candidates(binder: ProjectBinder, diff: SchemaDiff) -> list[Model]:
    """Every model that may read the table, and some that do not."""
    inventory = binder.inventory
    shards = [f"{Name.of(diff.table).table}_"] if binder.dialect.name == "bigquery" else []
    paths = inventory.search.using([*names_in_project(binder, diff), *shards]) | inventory.search.computing_tables
    paths |= inventory.search.assembling_tables
    return [inventory.models[path] for path in sorted(paths) if not diff.built or path != diff.built.model]


def may_read(binder: ProjectBinder, model: Model, diff: SchemaDiff, problem: CannotTell) -> bool:
    """For a file that cannot be rendered, which leaves only its text and that of its macros to go by."""
    inventory = binder.inventory
    own = inventory.files[model.path]
    own_text = lossy_text(own)
    variables = model.file.package.variables() if model.file.package else {}
    text = "\n".join([own_text, *(macro.definition.source for macro in inventory.macros.reached_from(own_text))])
    text += "".join(f"\n{value}" for name, value in variables.items() if name in text)
    for call in _CALL.finditer(text):
        found = binder.diff_of(table_called(binder, model.file.package, call))
        if found and found[0].key == diff.key:
            return True
    rest = _CALL.sub("", text).lower()
    names = "|".join(re.escape(name.lower()) for name in names_in_project(binder, diff))
    if problem.fruitless_listings:
        return _may_look_further(own_text.lower(), rest, problem.fruitless_listings, diff)
    if re.search(rf"""(?:\b(?:from|join|into|update|using)\s+|\.|,\s*(?!["`]))["`]?(?:{names})\b""", rest):
        return True
    if not _names_its_place(binder, rest, diff):
        return False
    if re.search(rf"""["'](?:{names})["']""", rest):
        return True
    reads_column = any(has_word(rest, word) for word in diff.words) or "include=" not in rest
    return reads_column and model.path in inventory.search.computing_tables


def _may_look_further(own_text: str, all_text: str, listings: str, diff: SchemaDiff) -> bool:
    """Its queries found other tables, so it reads this one only by writing its name or by listing its schema later."""
    name = Name.of(diff.table)
    before = rf"\b(?:from|join|into|update|using)\s+[^\s,()]*|{re.escape(name.schema)}\W?\."
    if re.search(rf"""(?:{before})["`]?\b{re.escape(name.table)}\b""", all_text):
        return True
    return not name.schema or (has_word(own_text, name.schema) and not has_word(listings, name.schema))


def _names_its_place(binder: ProjectBinder, text: str, diff: SchemaDiff) -> bool:
    """A table that Jinja picks comes out of a schema, a source or `ref()`, and the text has to say which."""
    name = Name.of(diff.table)
    places = {name.schema, *(source.source.lower() for source in binder.inventory.sources_called(name.table))}
    patterns = [pattern for pattern in re.findall(r"""["'](\w*%[\w%]*)["']""", text) if pattern != "%"]
    return (
        any(has_word(text, place) for place in places if place)
        or any(fnmatch(name.schema, pattern.replace("%", "*")) for pattern in patterns)
        or ("ref(" in text and bool(binder.inventory.built_as(name.table)))
    )


def names_table(binder: ProjectBinder, package: Package | None, text: str, diff: SchemaDiff) -> bool:
    """Whether SQL that is not bound has the table in a `ref(…)` or `source(…)`, or after FROM or JOIN."""
    tables = [table_called(binder, package, call) for call in _CALL.finditer(text)]
    written = re.findall(r"\b(?:from|join)\s+([\w\"`-]+\.[\w.\"`-]+)", text, re.IGNORECASE)
    tables += [Table(binder.inventory.completed(Name.of(name))) for name in written]
    return any((found := binder.diff_of(table)) and found[0].key == diff.key for table in tables)


def table_in(binder: ProjectBinder, package: Package | None, text: str) -> Table | None:
    """The table of a `ref(…)` or `source(…)` in YAML."""
    call = _CALL.search(re.sub(r",\s*v(?:ersion)?\s*=\s*[\"']?\w+[\"']?", "", text))
    version = re.search(r",\s*v(?:ersion)?\s*=\s*[\"']?(\w+)", text)
    return table_called(binder, package, call, version and version[1]) if call else None


def table_called(binder: ProjectBinder, package: Package | None, call: re.Match[str], version: object = None) -> Table:
    function, first, name = call.groups()
    if function == "source":
        return binder.inventory.source(first or "", name, package)
    return binder.inventory.ref(name, package, first, version)


def names_in_project(binder: ProjectBinder, diff: SchemaDiff) -> set[str]:
    """What SQL, `source()` and `ref()` call the table."""
    inventory, table = binder.inventory, Name.of(diff.table).table
    built = [diff.built] if diff.built else inventory.built_as(table)
    builders = [inventory.models.get(each.model) or inventory.seeds[each.seed] for each in built]
    sources = [] if diff.built else inventory.sources_called(table)
    return {table, *(source.name for source in sources), *(model.name for model in builders if model.file.package)}
