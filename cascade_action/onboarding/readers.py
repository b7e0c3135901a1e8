"""Finds the code in a repository that a format could repair, for `init` and `doctor`. It parses nothing."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from cascade_action.analysis.files import FileView
from cascade_action.repair import Codebase, Settings
from cascade_action.report.words import count, series

# A format claims every Python file, and few of them read a table.
_MAY_READ_A_TABLE = re.compile(rb"\bselect\s.{0,2000}?\bfrom\s|sql_table|\bview:|\.table\(|\bfeast\b", re.I | re.S)


def likely_readers(files: Mapping[str, bytes], taken: Collection[str]) -> list[str]:
    """The paths, other than those `taken`, that a format claims and whose text looks like a read of a table."""
    rest = FileView(files, {path: path for path in files if path not in taken})
    claimed = Codebase(rest, Settings(), lambda _: []).owners
    return sorted(path for path in claimed if _MAY_READ_A_TABLE.search(rest[path]))


def files_by_format(codebase: Codebase) -> str:
    """Such as `12 dbt files and 1 Python file`; empty if no format claims any."""
    counts = Counter(codebase.owners.values()).most_common()
    return series([count(number, f"{name} file") for name, number in counts], most=len(counts)) if counts else ""
