"""The nodes and files in which a change can make dbt refuse something. No others are rendered or looked at."""

from collections.abc import Collection, Iterator, Sequence

from cascade_action.check.differences import Difference
from cascade_action.check.refusals.side import ProjectSide
from cascade_action.repair.dbt.manifest.resources import Resource
from cascade_action.repair.dbt.project.layout import SETTINGS_FILES
from cascade_action.util.lazy import cached_property

NODE_SECTIONS = ("models", "seeds", "snapshots")
_SETTINGS = (
    *("enabled", "access", "group", "contract", "materialized", "on_schema_change", "full_refresh", "alias", "schema"),
    *("database", "unique_key", "strategy", "updated_at", "check_cols", "incremental_strategy", "column_types"),
    *("merge_update_columns", "merge_exclude_columns", "indexes", "cluster_by", "partition_by", "sort", "dist"),
)


class ChangeScope:
    """Nodes are given by their ids."""

    def __init__(
        self, base: ProjectSide, head: ProjectSide, changed: Collection[str], reached: Sequence[Difference]
    ) -> None:
        self.base, self.head = self._sides = base, head
        self.changed = sorted(changed)
        self.reached = reached

    @cached_property
    def edited(self) -> set[str]:
        """Those that come or go, or whose SQL, YAML or settings differ."""
        before, after = (side.manifest.by_id for side in self._sides)
        found = (before.keys() ^ after.keys()) | {each.key for each in self.reached if each.key and each.edited}
        found |= {each.id for each in self._named(self._described_anew())}
        return found | {key for key in self._suspects - found if _settings(before[key]) != _settings(after[key])}

    @cached_property
    def names(self) -> set[str]:
        """Of the nodes and the sources' tables that a `ref` or `source` no longer finds as it did."""
        pairs = ([side.manifest.by_id.get(key) for side in self._sides] for key in self.edited)
        found = {was.name for was, now in pairs if was and (not now or _standing(was) != _standing(now))}
        if self._changes_section("sources") or self._changes_settings:
            before, after = (side.manifest.sources for side in self._sides)
            found |= {key[1] for key, is_enabled in before.items() if is_enabled and not after.get(key)}
        return found

    @cached_property
    def to_parse(self) -> list[str]:
        """Those whose refs and settings have to be looked at."""
        manifest = self.head.manifest
        found = self.edited | self._suspects | {each.id for each in manifest.readers(self.names)}
        if self._changes_section("groups") and (gone := self.base.manifest.groups - manifest.groups):
            found |= {each.id for each in manifest.resources if each.group in gone}
        return sorted(found)

    @cached_property
    def files(self) -> list[str]:
        """Those that change, and the YAML that names something which does."""
        docs = self.base.manifest.docs - self.head.manifest.docs
        edited = (each.name for key in self.edited if (each := self.head.manifest.by_id.get(key)))
        tests = (name.removeprefix("test_") for name in self.removed_macros if name.startswith("test_"))
        properties, words = self.head.inventory.properties, {*self.names, *docs, *tests}
        naming = [*(properties.documents(words) if words else ())]
        naming += properties.documents(["unit_tests:"], list(edited)) if self.edited else []
        changed = (path for path in self.changed if path in self.head.inventory.layout.claims)
        return sorted({*changed, *(file.path for file, _ in naming)})

    @cached_property
    def removed_macros(self) -> set[str]:
        return self._changed_macros - {macro.name for macro in self.head.inventory.macros.all}

    @cached_property
    def _suspects(self) -> set[str]:
        """Those on both sides whose file changes, or a macro, a var or a project's setting that they use."""
        before, after = (side.manifest.by_id for side in self._sides)
        words = self._changed_macros | self._changed_vars
        paths = {*self.changed, *(self.head.inventory.search.using(words) if words else ())}
        found = {each.id for path in paths for each in self.head.manifest.by_path.get(path, ())}
        for key in before.keys() & after.keys() if self._changes_settings else ():
            was, now = (_written_settings(side[key]) for side in (before, after))
            if was != now or any(name in now for name in self._changed_vars):
                found.add(key)
        return found & before.keys() & after.keys()

    @cached_property
    def _changed_macros(self) -> set[str]:
        sides = (side for side in self._sides if side.manifest.macro_paths.intersection(self.changed))
        return {macro.name for side in sides for macro in side.inventory.macros.all if macro.file.path in self.changed}

    @cached_property
    def _changed_vars(self) -> set[str]:
        before, after = (
            {(name, repr(value)) for each in side.inventory.layout.packages for name, value in each.variables().items()}
            for side in self._sides
        )
        return {str(name) for name, _ in before ^ after}

    @property
    def _changes_settings(self) -> bool:
        return any(path.rpartition("/")[2] in SETTINGS_FILES for path in self.changed)

    def _changes_section(self, section: str) -> bool:
        return any(self.base.yaml(path).get(section) != self.head.yaml(path).get(section) for path in self.changed)

    def _described_anew(self) -> set[str]:
        """The names whose entries in YAML differ."""
        before, after = (
            {
                (str(entry.get("name")), path, repr(entry))
                for path in self.changed
                for entry in side.entries(path, *NODE_SECTIONS)
            }
            for side in self._sides
        )
        return {name for name, *_ in before ^ after}

    def _named(self, names: Collection[str]) -> Iterator[Resource]:
        return (each for side in self._sides for name in names for each in side.manifest.by_name.get(name, ()))


def _settings(resource: Resource) -> list[object]:
    return [resource.has_contract, *map(resource.setting, _SETTINGS)]


def _written_settings(resource: Resource) -> str:
    """Those in YAML and dbt_project.yml, unrendered."""
    return repr([resource.yaml_settings(key) for key in _SETTINGS])


def _standing(resource: Resource) -> tuple[object, ...]:
    """All that decides whether a `ref` finds it and may have it."""
    return resource.is_enabled, resource.access, resource.group, resource.node.version
