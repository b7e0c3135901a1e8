"""Which Jinja branches of a model are run, and what the rows of each mean."""

import re
from collections.abc import Iterator

from cascade_action.check.measure import BuiltTable
from cascade_action.check.revision import Revision
from cascade_action.repair import DEFAULT, BranchKey
from cascade_action.sql.execution.sandbox import Sandbox, quoted
from cascade_action.sql.production import USUAL_TARGETS, is_for_development

INCREMENTAL = "is_incremental"

_TARGET_NAME = "name='target', ctx='load'), attr='name'"  # in the key of a test, which spells out Jinja's tree
_TEXT = re.compile(r"value='([^']*)'")
_REPLACE_BY_DEFAULT = ("postgres", "redshift", "snowflake", "bigquery", "databricks", "duckdb")


def changed_branches(base: Revision, head: Revision, key: str) -> Iterator[tuple[BranchKey, BranchKey]]:
    """The default, and each other whose SQL changes. One that a side lacks is compared with that side's default."""
    old, new = base.definition(key).words, head.definition(key).words
    yield DEFAULT, DEFAULT
    seen = [(old[DEFAULT], new[DEFAULT])]
    for branch in sorted({**old, **new}, key=is_outside_production):
        before, after = (branch if branch in side else DEFAULT for side in (old, new))
        if old[before] != new[after] and (old[before], new[after]) not in seen:
            seen.append((old[before], new[after]))
            yield before, after


def label(branch: BranchKey) -> str:
    """Such as `with is_incremental switched`. Only that test and plain vars have names to show."""
    tests = sorted({"a Jinja test" if "(" in test else test for test in branch})
    return f"with {' and '.join(tests)} switched" if tests else ""


def is_outside_production(branch: BranchKey) -> bool:
    """Whether it switches a test such as `target.name == 'dev'`, whose outcome in production is known."""
    tested = (_TEXT.findall(test) for test in branch if _TARGET_NAME in test)
    return any(names and all(is_for_development(n) or n in USUAL_TARGETS for n in names) for names in tested)


def replacing_key(side: Revision, key: str) -> list[str]:
    """The columns by which an incremental run replaces rows; none if it may only add them."""
    settings = side.summary(key).settings
    strategy, columns = settings.get("incremental_strategy"), settings.get("unique_key")
    replaces = strategy in ("merge", "delete+insert") if strategy else side.dialect in _REPLACE_BY_DEFAULT
    if not (replaces and columns):
        return []
    return [str(name).lower() for name in (columns if isinstance(columns, list) else [columns])]


def only_writes_again(box: Sandbox, old: BuiltTable, new: BuiltTable, full: BuiltTable, key: list[str]) -> bool:
    """Whether an incremental run gives its old rows and more of a full build's, as after a longer lookback."""
    if not key or new.rows <= old.rows or new.types != full.types or not {*key, *old.types} <= new.types.keys():
        return False
    was, now, whole = (quoted(table.name) for table in (old, new, full))
    strays = [f"from {was} except all select {', '.join(map(quoted, old.types))} from {now}"]
    strays.append(f"from {now} except all from {whole}")
    if all(new.types[name].startswith(("DATE", "TIME")) for name in key):  # a day is replaced with all its rows
        strays.append(f"from {whole} semi join {now} using ({', '.join(map(quoted, key))}) except all from {now}")
    return not any(box.run(f"select 1 from ({query}) limit 1").values for query in strays)
