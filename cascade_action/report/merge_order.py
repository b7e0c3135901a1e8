"""Which goes first: a change to a table, or the repair of its reader.

A reader stops using a column before it is dropped. It can use a new name or type only once that is there.
"""

import re
from collections.abc import Iterable, Sequence

from cascade_action.model.change import Change, Kind, TableChange
from cascade_action.model.incident import Progress
from cascade_action.model.patch import Findings

_LEAVES_OUT = re.compile(r"\*\s*(?:exclude|except)\b|\bexcept\s*=", re.IGNORECASE)


def only_drops(changes: Iterable[Change]) -> bool:
    """A column that is rebuilt from others is no such drop, since those may come with the change."""
    edited = [change for change in changes if change.may_need_edits]
    return bool(edited) and all(each.kind in (Kind.DROP, Kind.DROP_TABLE) and not each.expression for each in edited)


def goes_first(repair: Findings, changes: Iterable[Change]) -> bool:
    """Whether a repair merges before these changes. One of `* exclude (x)` does not: until then it would pass x on."""
    return only_drops(changes) and not _LEAVES_OUT.search(repair.diff)


def changes_of(tables: Iterable[TableChange]) -> list[Change]:
    return [change for table in tables for change in table.changes]


def in_merge_order(repos: Sequence[Progress]) -> list[Progress]:
    """Those that feed others come first, or last if all that they do is drop columns."""

    def distance(repo: Progress) -> tuple[bool, int]:
        """A change gains a cause in each repository that it passes."""
        outputs = repo.findings.outputs
        return not outputs, max((len(output.causes) for output in outputs), default=0)

    passed_on = changes_of(output for repo in repos for output in repo.findings.outputs)
    readers_first = all(goes_first(repo.findings, passed_on) for repo in repos if not repo.findings.outputs)
    return sorted(repos, key=distance, reverse=only_drops(passed_on) and readers_first)
