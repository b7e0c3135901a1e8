"""SQLMesh behind the `Format` protocol. A file of SQL is SQLMesh's if it begins with `MODEL (` or `AUDIT (`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import ClassVar

from cascade_action.model.patch import Leftover
from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.frameworks.folders import enclosing
from cascade_action.repair.sqlmesh.explanations import explain_sql
from cascade_action.repair.sqlmesh.model import MeshModel
from cascade_action.repair.sqlmesh.project import CONFIGS, MeshProject
from cascade_action.repair.sqlmesh.proposals import MeshProposals
from cascade_action.repair.sqlmesh.rules import Checks
from cascade_action.repair.sqlmesh.syntax import HEADER, unquoted
from cascade_action.repair.sqlmesh.yaml_files import MeshYaml
from cascade_action.repair.sqlmesh.yaml_repairs import is_same_type
from cascade_action.repair.word_index import WordIndex, longest_words
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import line_at, words_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

_YAML = re.compile(r"(?:(?:external_models|schema)|external_models/.+|tests/(?:.+/)?test[^/]*)\.ya?ml")
_TABLE_BY_MACRO = re.compile(r"""\b(?:from|join)\s+[\w."`@{}]*(?:@(?!this_model)\{?\w++\}?+|\{\{)(?![\w"`]*\.)""")
_NAME_BY_MACRO = re.compile(r"\bname\s+[^,\n]*@")


class SqlMeshFormat(BaseFormat):
    name: ClassVar[str] = "SQLMesh"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        self._files = files
        self._models: dict[str, MeshModel] = {}
        self._projects: dict[str, MeshProject] = {}
        configured = {path.removesuffix(n) for path in paths for n in CONFIGS if f"/{path}".endswith(f"/{n}")}
        for path in (path for path in paths if path.endswith(".sql") and not path.startswith("../")):
            if header := HEADER.match(lossy_text(files[path])):
                root = enclosing(path, configured) or re.split(r"(?<![^/])(?:models|audits)/|[^/]*$", path)[0]
                project = self._projects.setdefault(root, MeshProject(files, root, paths, target.production))
                is_audit = header[1].lower() == "audit"
                self._models[path] = MeshModel(
                    files, path, target, project, self._checks_of, self._arguments_of, is_audit
                )
        roots = ((path, enclosing(path, self._projects)) for path in paths if self._projects)
        described = [path for path, root in roots if root is not None and _YAML.fullmatch(path.removeprefix(root))]
        macros = (path for each in self._projects.values() for path in each.paths_under("macros"))
        self._yaml = MeshYaml(files, described, target)
        self.models = dict(self._models)
        self.claims = {path: Claim.USED for path in macros if path.endswith(".sql")}
        self.claims |= dict.fromkeys((*self._models, *described), Claim.SEARCHED)
        self._tables_called = cache(self._find_tables)
        self._matching = cache(self._find_matching)

    def tables_called(self, name: str) -> list[Table]:
        return self._tables_called(name) if self._models else []

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        words = longest_words([diff.name.table])
        words.update(*(each.names_leading_to(word) for each in self._projects.values() for word in list(words)))
        return [self.models[path] for path in self._words.having(words) | self._matching(_TABLE_BY_MACRO)]

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        return MeshProposals(binder, baseline, maps, self._models[baseline.model.path], self._yaml)

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        stale = (each for diff in binder.diffs.values() for each in self._stale_types(diff, binder))
        return [*self._yaml.column_repairs(binder), *left_to_a_person(stale)]

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        repairs = self._yaml.move_repairs(binder, held)
        for move in binder.moves:
            table = binder.built_as(move.old)
            if table and table.model in self._models and not binder.built_as(move.new):
                reason = f"{move.happened}, but this still builds the old table; give it the new name"
                repairs.append(Repair(move.old.causes, leftovers=(Leftover(table.model, 1, reason, move.old.causes),)))
        return repairs

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        if hits.path in self._models:
            return explain_sql(binder, self._models[hits.path], hits)
        return self._yaml.explain(binder, hits)

    def _find_tables(self, name: str) -> list[Table]:
        paths = self._words.having(longest_words([name])) | self._matching(_NAME_BY_MACRO)
        paths.update(path for path in self._models if path.lower().endswith(f"/{name}.sql"))
        built = [model.table for model in map(self._models.__getitem__, sorted(paths)) if model.relation]
        return [table for table in built if table.name.table == name] + self._yaml.external_tables(name)

    def _checks_of(self, model: MeshModel) -> Checks:
        columns, ctes = self._yaml.expected_of(model.table.name)
        used = " ".join([model.project.default("audits"), *(header.written("audits") for header in model.headers)])
        for name in words_of(used):
            for text in self._audits.get(name, ()):
                columns |= dict.fromkeys(words_of(text), f"the audit {name}")
        return Checks(columns, ctes)

    def _arguments_of(self, audit: str) -> list[dict[str, str]]:
        """Those that models give to an audit, each once."""
        found = []
        for path in sorted(self._words.having(longest_words([audit]))):
            for header in self._models[path].headers:
                tokens, listed = header.tokens, header.properties.get("audits", range(0))
                found += [header.arguments(index + 1) for index in listed if tokens[index].lower() == audit]
        return list({repr(each): each for each in found}.values())

    def _stale_types(self, diff: SchemaDiff, binder: ProjectBinder) -> Iterator[Leftover]:
        """SQLMesh casts a model's outputs to the types that its header lists."""
        model = self._models.get(diff.built.model) if diff.built and diff.retypes else None
        if model is None:
            return
        for header in model.headers:
            for item in header.items("columns"):
                change = diff.retypes.get(unquoted(header.tokens[item.start]).lower())
                listed = header.tokens.written(item[1:])
                if change and change.to and not is_same_type(listed, change.to, binder.dialect):
                    line = line_at(header.tokens.text, header.tokens.extent(item)[0])
                    reason = f"{change.column} gets the type {change.to}, and its header casts it to {listed}"
                    yield Leftover(model.path, line, reason, diff.causes)

    def _find_matching(self, pattern: re.Pattern[str]) -> set[str]:
        texts = self._words.texts.items()
        return {path for path, text in texts if ("@" in text or "{{" in text) and pattern.search(text)}

    @cached_property
    def _audits(self) -> dict[str, list[str]]:
        """By name, the queries of those that read `this_model`."""
        having = (self._models[path] for path in self._words.having(["this_model"]))
        audits = (header for model in having for header in model.headers if header.is_audit and header.query)
        return grouped((each.written("name").lower(), each.tokens.written(each.query or range(0))) for each in audits)

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self._files, self._models)
