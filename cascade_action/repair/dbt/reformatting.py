"""What has to be proved once a formatter has rewritten a file of a dbt project."""

from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.macros import definitions
from cascade_action.repair.dbt.schema_yaml.proof import objections
from cascade_action.repair.documents import load_text
from cascade_action.sql import limits
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.text import text_of


def nodes_to_prove(inventory: Inventory, path: str, text: str, dialect: Dialect) -> list[str]:
    """The keys of the file's own nodes, and of those that call a macro of it whose text differs."""
    before = text_of(inventory.files[path], limits.YAML_BYTES)
    if path.lower().endswith((".yml", ".yaml")):
        if objections(before, text, {}, dialect) or load_text(before) != load_text(text):
            raise CannotTell("its YAML would hold other values")
        return []
    keys = [key for key, node in inventory.nodes.items() if node.file.real_path == path]
    macros, now = [macro for macro in inventory.macros.all if macro.file.path == path], definitions(text)
    if not path.lower().endswith(".csv") and (keys or macros):
        if now.keys() != definitions(before).keys():
            raise CannotTell("it would define other macros")
        for macro in (each for each in macros if each.definition.source != now[each.name].source):
            if not (callers := inventory.callers(macro)):
                raise CannotTell(f"no model calls its macro {macro.name}, so a change to that cannot be proved")
            keys += callers
        return list(dict.fromkeys(keys))
    raise CannotTell("a change to a file of this kind cannot be proved")
