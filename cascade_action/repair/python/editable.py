"""The Python that may be edited: no migration, generated file or installed package, and nothing past the limit."""

import re
from collections.abc import Iterable, Mapping

from cascade_action.repair.migrations import Migrations
from cascade_action.repair.python.code.sources import own_python
from cascade_action.sql import limits

_GENERATED = re.compile(
    rb"\A(?:.*\n){0,9}#.*(?:@generated|generated(?:.*\n){0,2}.*do not (?:edit|modify)|auto-?generated)", re.I
)


def editable_python(files: Mapping[str, bytes], paths: Iterable[str]) -> list[str]:
    migrations = Migrations(files)
    small = (path for path in own_python(paths) if len(files[path]) <= limits.PYTHON_BYTES)
    return [path for path in small if not migrations.is_history(path) and not _GENERATED.match(files[path][:2000])]
