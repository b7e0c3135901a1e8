"""Files that several dbt projects use, each with its own settings. An edit to one has to be right for all of them."""

import posixpath
import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NoReturn

from cascade_action.model.patch import Leftover
from cascade_action.repair.dbt.models import DbtModel
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.project.nodes import DbtNode
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.branches import WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.sql.text import line_at, text_if_readable

_USES_VAR = re.compile(rb"\bvar\s*\(")


class AnySpelling(ChainMap[str, bytes]):
    """Files that are also found as `./shared/a.sql`, which is how a second project that builds one spells it."""

    def __missing__(self, path: str) -> bytes:
        return self.maps[0][posixpath.normpath(path)]


class ProjectModel(DbtModel):
    """A node as one project builds it. `builders` are the keys of all nodes of its file."""

    def __init__(self, inventory: Inventory, node: DbtNode, builders: list[str]) -> None:
        written = node
        if node.path != node.file.real_path:
            written = replace(node, file=replace(node.file, path=node.file.real_path))
            written.table = node.table
        super().__init__(inventory, written)
        self.key = node.path
        self.node = written
        self._builders = builders
        self._used_elsewhere = inventory.layout.used_elsewhere
        if other := self._used_elsewhere.get(self.path):
            self.rules.read_only = _unseen(other)

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        maps = super().source_maps(warehouse, words)
        for span in maps.shared:
            if other := self._used_elsewhere.get(span.path):
                maps.shared[span] = partial(_refuse, other)
        if len(self._builders) > 1:
            maps.shared[Span(self.path, 0, len(maps.texts[self.path]) + 1)] = self._builders.copy
        return maps


def without_disputed_edits(inventory: Inventory, disputed: Mapping[str, str], repair: Repair) -> Repair:
    """The repair with a leftover in place of edits to YAML whose source may be another table for some project."""
    reasons = dict(disputed)
    for path in {splice.path for splice in repair.splices} & inventory.layout.used_elsewhere.keys():
        if _USES_VAR.search(inventory.files[path]):
            reasons[path] = _unseen(inventory.layout.used_elsewhere[path])
    starts = {splice.path: splice.start for splice in sorted(repair.splices, reverse=True) if splice.path in reasons}
    leftovers = (
        Leftover(path, _line(inventory.files, path, start), f"it needs an edit, but {reasons[path]}", repair.causes)
        for path, start in starts.items()
    )
    kept = tuple(splice for splice in repair.splices if splice.path not in reasons)
    return replace(repair, splices=kept, leftovers=(*repair.leftovers, *leftovers))


def disputed_sources(inventory: Inventory, binder: ProjectBinder) -> Iterator[tuple[str, str]]:
    """The path of each YAML file with a source that is a changed table for only some projects, and the reason."""
    for diff in binder.diffs.values():
        answers = defaultdict(set)
        for source in inventory.sources_called(diff.name.table):
            answers[source.entry.file.path, source.source, source.name].add(binder.is_changed_by(diff, source.table))
        for (path, *name), found in answers.items():
            if len(found) > 1:
                yield path, f"{'.'.join(name)} is {diff.table} for only some of the projects that share this file"


def _line(files: Mapping[str, bytes], path: str, offset: int) -> int:
    return line_at(text_if_readable(files[path]), offset)


def _unseen(project: str) -> str:
    advice = "to prove both, set `project_dir` to a folder that holds both"
    return f"the project of {project}/dbt_project.yml uses it too; {advice}"


def _refuse(project: str) -> NoReturn:
    raise CannotTell(_unseen(project))
