"""Renames that are certain in one table, as evidence for like ones in the other tables of a migration."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy

from cascade_action.detect import names
from cascade_action.model.change import Change, Kind

_Pattern = tuple[names.Words, names.Words]  # the words before and after


class Precedents:
    """After `user_id` to `buyer_id` in one table, it knows that rename, and also `user_name` to `buyer_name`."""

    def __init__(self, changes_by_table: Mapping[str, Iterable[Change]] | None = None) -> None:
        self._found: dict[_Pattern, dict[str, str]] = {}  # in words, by table
        self._own = ""
        for table, changes in sorted((changes_by_table or {}).items()):
            for change in changes:
                if change.kind is Kind.RENAME and change.certain and change.to:
                    wording = f"in the same run, {table} renamed {change.column} to {change.to}"
                    for pattern in _patterns(change.column, change.to):
                        self._found.setdefault(pattern, {}).setdefault(table, wording)

    def without(self, table: str) -> "Precedents":
        """Those of the other tables, since a rename is no evidence for itself."""
        others = copy(self)
        others._own = table
        return others

    def like(self, old: str, new: str) -> str:
        """A rename like this one, in words; empty if there is none."""
        found = (each for pattern in _patterns(old, new) for each in self._found.get(pattern, {}).items())
        return next((wording for table, wording in found if table != self._own), "")


def _patterns(old: str, new: str) -> Iterator[_Pattern]:
    yield names.words(old), names.words(new)
    went, came = names.edit(old, new)
    # A word that only comes or goes is too common, and so is an exchange such as `number` for `code`.
    if went and came and names.is_telling(went | came):
        yield went, came
