"""The nodes that dbt holds to their types, and whose types a change may alter."""

from cascade_action.check.refusals.kept_tables import keeps_rows, mode_of
from cascade_action.check.refusals.model_types import ModelTypes
from cascade_action.check.refusals.scope import ChangeScope
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.util.lazy import cached_property


class TypeScope:
    def __init__(self, scope: ChangeScope) -> None:
        self._scope = scope
        self._head = scope.head
        below_ddl = {each.key for each in scope.reached if any(not parent.key for parent in each.parents)}
        self._starts = scope.edited | below_ddl
        self._reached = set(self._starts)
        self.before, self.after = ModelTypes(scope.base, self._reached), ModelTypes(scope.head, self._reached)

    @cached_property
    def in_doubt(self) -> set[str]:
        """An exact type matters only to a contract and to `on_schema_change='fail'`.

        Any other table that keeps its rows is looked at only if some column is known to get another type.
        """
        below = self._below(self._starts)
        self._reached.update(each.id for each in below)
        kept = [each for each in below if each.has_contract or keeps_rows(each)]
        found = {each.id for each in kept if each.id in self._starts}
        if lower := [each for each in kept if each.id not in found]:
            retypings = [self._retypings(key) for key in self._starts if self._head.enabled(key)]
            is_any_changed, is_any_known = any(retypings), any(any(each) for each in retypings)
            strict = (each for each in lower if is_any_changed and (each.has_contract or mode_of(each) == "fail"))
            found |= {each.id for each in (lower if is_any_known else strict)}
        return found

    def _below(self, keys: set[str]) -> list[Resource]:
        """These nodes and all that may ref them, directly or not."""
        found = level = [each for key in sorted(keys) if (each := self._head.enabled(key))]
        seen = set(found)
        while level:
            level = [each for each in self._head.manifest.readers({each.name for each in level}) if each not in seen]
            seen.update(level)
            found = [*found, *level]
        return [each for each in found if each.node.builds_a_table]

    def _retypings(self, key: str) -> list[bool]:
        """For each column of a node whose type may differ, whether it is known to."""
        before, after = self.before.of(key), self.after.of(key)
        pairs = [(before.get(name), new) for name, new in after.columns if name in dict(before.columns)]
        found = [
            bool(old.name and new.name) or (bool(old.family and new.family) and old.family != new.family)
            for old, new in pairs
            if old.origin != new.origin
        ]
        is_reshaped = before.rest != after.rest or [n for n, _ in before.columns] != [n for n, _ in after.columns]
        return found + [False] * is_reshaped
