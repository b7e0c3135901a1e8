"""What YAML says of a column that a loader no longer fills.

It is reported and never edited: the old rows would fail a test on the new column, as the new rows do on the old.
"""

from cascade_action.repair.dbt.schema_yaml.entries import TESTS
from cascade_action.repair.dbt.schema_yaml.mentions import Mention, Notation
from cascade_action.repair.documents import Cursor
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import has_word

_RUN_ON_TABLE = (Notation.SQL, Notation.QUOTED, Notation.BARE, Notation.QUERY)


def refuse_unfilled(mention: Mention, diff: SchemaDiff) -> None:
    """Raises `CannotTell` if dbt would read such a column here without its successor."""
    for old, new in diff.overlapping.items():
        if _reads_alone(mention, diff.leaf(old), diff.successors[old].lower()):
            reason = f"{diff.table}.{old} is no longer filled, and this does not see the new rows' values in {new}"
            raise CannotTell(", ".join(filter(None, (reason, mention.refusal))), mention.value.line)


def _reads_alone(mention: Mention, old: str, new: str) -> bool:
    """A test that has a `where` is taken to be meant for the old rows."""
    if mention.notation in (Notation.COLUMN, Notation.QUOTED_COLUMN):
        tests = (test for key in TESTS for test in mention.at.child(key).items())
        return mention.at.child("name").text.strip('"`[]').lower() == old and not all(map(_is_filtered, tests))
    text = mention.value.text.lower()
    is_run = mention.notation in _RUN_ON_TABLE and mention.at.keys[-1] != "where"
    return is_run and has_word(text, old) and not has_word(text, new)


def _is_filtered(test: Cursor) -> bool:
    return any(part.child("where") for part in test.walk())
