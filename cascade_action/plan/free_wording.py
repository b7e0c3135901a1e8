"""Has the language model read words that fit no common phrasing. Its reading is checked like a typed one."""

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.language_model.endpoint import Endpoint, Nonsense
from cascade_action.model.change import Change, Kind
from cascade_action.plan.table import find_table
from cascade_action.plan.wording import Intention

_WHICH_TABLE = """\
A person wants to change columns of one database table. Say which table, by the name that they use for it.
Answer with one JSON object and nothing else: {"table": "..."}
If they name no table, or several, answer {"table": null}."""
_WHICH_CHANGES = """\
A person wants to change columns of one database table. Say how, with the table's own column names.
Answer with one JSON object and nothing else: {"changes": [...]}, in which each change is one of these:
{"kind": "rename", "column": "old_name", "to": "new_name"}
{"kind": "drop", "column": "name"}
{"kind": "retype", "column": "name", "to": "SQL type"}
If they want anything else as well, or you are not sure, answer {"changes": []}."""


def read_freely(words: str, table_name: str, config: Config, catalog: Catalog) -> Intention:
    """The model's reading. It is asked twice, so that it sees no more of the catalog than one table's columns."""
    assert config.language_model is not None
    endpoint = Endpoint(config.language_model)
    name = table_name or endpoint.ask(_WHICH_TABLE, words).get("table")
    if not name or not isinstance(name, str):
        raise Nonsense("it found no table in the words")
    table = find_table(catalog, config, name)
    columns = "\n".join(f"{column.name} {column.type}" for column in table.schema)
    changes = endpoint.ask(_WHICH_CHANGES, f"{words}\n\nThe columns of {table.name}:\n{columns}").get("changes")
    if not changes or not isinstance(changes, list):
        raise Nonsense("it found no rename, drop or retype in the words")
    return Intention(table.urn, tuple(map(_change, changes)))


def _change(said: object) -> Change:
    match said:
        case {"kind": "rename" | "retype" as kind, "column": str(column), "to": str(to)}:
            return Change(Kind(kind), column, to)
        case {"kind": "drop", "column": str(column)}:
            return Change(Kind.DROP, column)
    raise Nonsense("it answered with something other than a rename, drop or retype")
