"""Dataform behind the `Format` protocol. Actions in JavaScript are only reported."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import ClassVar

from cascade_action.model.patch import Leftover
from cascade_action.repair.dataform.actions import DECLARATION, DataformAction, DataformProject
from cascade_action.repair.dataform.blocks import JsBlock
from cascade_action.repair.dataform.model import SqlxModel
from cascade_action.repair.dataform.moves import declaration_edits, line_of
from cascade_action.repair.dataform.rules import written
from cascade_action.repair.dataform.scripts import ScriptActions
from cascade_action.repair.dataform.settings import SETTINGS_FILES
from cascade_action.repair.dataform.syntax import SqlxFile
from cascade_action.repair.explanations import SQL_STATEMENT, HitsInModel
from cascade_action.repair.format import BaseFormat, Claim, Explanation, Hits, left_to_a_person
from cascade_action.repair.frameworks.folders import enclosing
from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.model_repair import Repair
from cascade_action.sql.models import Model, Target
from cascade_action.sql.moves.binder import Move, MoveBinder
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import WORD, has_word, line_at, lowered, text_of
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_TABLE_BY_CODE = re.compile(
    r"""\b(?:from|join)\s+[\w.`-]*\$\{(?!\s*(?:ctx\.)?(?:self\(|(?:ref|resolve)\([\w\s"',-]*["']\s*\)))"""
)
_DECLARES = re.compile(  # in the config with which the file begins, outside its comments and strings
    r"""(?:\s|(?:--|//)[^\n]*+)*+config\s*+\{(?>//[^\n]*|/\*.*?\*/|"[^"]*"|'[^']*'|`[^`]*`|[^{}])*?"""
    r"""\btype\s*:\s*["']declaration["']""",
    re.DOTALL,
)
_REF = re.compile(r"\b(?:ref|resolve)\s*\([^()]*\)")


class DataformFormat(BaseFormat):
    name: ClassVar[str] = "Dataform"

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        own = [path for path in paths if path.lower().endswith(".sqlx") and not path.startswith("../")]
        roots = {p.removesuffix(name) for p in files for name in SETTINGS_FILES if f"/{p}".endswith(f"/{name}")}
        by_root = grouped((enclosing(path, roots) or path.rpartition("definitions/")[0], path) for path in own)
        self._workflows = [
            DataformProject(files, each, by_root.get(each, []), target) for each in sorted({*roots, *by_root})
        ]
        self._models = {path: SqlxModel(path, each) for each in self._workflows for path in each.paths}
        self.models = {path: each for path, each in self._models.items() if not _DECLARES.match(lowered(files[path]))}
        self.claims = dict.fromkeys(own, Claim.SEARCHED)

    def tables_called(self, name: str) -> list[Table]:
        actions = (action for each in self._workflows for action in each.called(each.name_in_ref(name)))
        return [each.table for each in actions if each.builds_table or each.type == DECLARATION]

    def candidates(self, diff: SchemaDiff) -> list[Model]:
        paths = set(self._with_computed_tables)
        for workflow in self._workflows:
            paths |= workflow.words.having(workflow.words_leading_to(diff.name.table))
        return [self.models[path] for path in paths if path in self.models]

    def other_repairs(self, binder: ProjectBinder) -> list[Repair]:
        found: list[Leftover] = []
        for workflow, diff in product(self._workflows, binder.diffs.values()):
            found += _stale_inputs(workflow, binder, diff) if diff.old_names else ()
            found += ScriptActions(workflow, binder, diff).leftovers() if diff.is_breaking else ()
        return left_to_a_person(found)

    def move_repairs(self, binder: MoveBinder, held: Collection[Move]) -> list[Repair]:
        moves = ((workflow, move) for workflow in self._workflows for move in binder.moves if move not in held)
        actions = ((workflow, action) for workflow, move in moves for action in workflow.called(move.old.name.table))
        declared = {action.path + action.table.key: (each, action) for each, action in actions}.values()
        return [found for each, action in declared if (found := _moved(each, action, binder))]

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        model = self._models[hits.path]
        try:
            if model.action and model.action.type in (DECLARATION, "test"):  # the one reads nothing, the other no table
                return Explanation(hits.offsets)
            return HitsInModel(binder, model, hits).explanation(set(_outside_sql(binder, model, hits)))
        except CannotTell:
            return Explanation()

    @cached_property
    def _with_computed_tables(self) -> list[str]:
        texts = (item for workflow in self._workflows for item in workflow.words.texts.items())
        return [path for path, text in texts if _TABLE_BY_CODE.search(text)]


def _moved(workflow: DataformProject, action: DataformAction, binder: MoveBinder) -> Repair | None:
    move, found = binder.leaving(action.table) or (None, None)
    if move is None or found is None or action.type != DECLARATION:
        return None
    try:
        if found.fit is not Fit.YES:
            raise CannotTell(f"this may be that table ({found.why})")
        return Repair(move.old.causes, splices=tuple(declaration_edits(workflow, action, move)))
    except CannotTell as problem:
        leftover = Leftover(action.path, line_of(action), f"{move.happened}, but {problem.reason}", move.old.causes)
        return Repair(move.old.causes, leftovers=(leftover,))


def _stale_inputs(workflow: DataformProject, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Leftover]:
    """The rows that a unit test gives in place of the table."""
    name, needed = workflow.name_in_ref(diff.name.table), sorted({*diff.successors, *diff.expressions})
    for path in sorted((workflow.words.having(["input"]) & workflow.words.having([name])).intersection(workflow.paths)):
        with suppress(CannotTell):  # the engine reports that
            text = text_of(workflow.files[path])
            for block, statements in workflow.parsed(path).statements.items():
                action = workflow.resolved(Name.of("", *re.findall(r'"([^"]*)"', block)))
                code = "\n".join(written(text, each) for each in statements).lower()
                given = {old for old, new in diff.successors.items() if has_word(code, new.lower())}
                old = [each for each in needed if has_word(code, each) and each not in given]
                if block.startswith("input") and action and old and binder.is_changed_by(diff, action.table):
                    line = line_at(text, text.find(block))
                    reason = f"{old[0]} changes in {diff.table}, and this test's input still gives it"
                    yield Leftover(path, line, reason, diff.causes)


def _outside_sql(binder: ProjectBinder, model: SqlxModel, hits: Hits) -> Iterator[int]:
    """The hits in a `ref`, in comments of JavaScript, and where the model's own columns are named, as in its config."""
    file = model.file({hits.path: hits.text})
    stretches = [range(*found.span()) for found in _REF.finditer(hits.text)]
    for tokens in file.code["js"]:
        stretches += (range(end, start) for (_, end), (start, _) in zip(tokens.spans, tokens.spans[1:], strict=False))
    is_changed = bool(hits.change.column) and not hits.diff.built and binder.built_as(hits.diff) == model.table
    own = [range(*tokens.extent(tokens.whole)) for tokens in file.code["config"]]
    own += _only_for_config(file, hits.text)
    own += (part for each in file.statements.get("incremental_where", ()) for part in each if isinstance(part, range))
    stretches += (each for each in own if not (is_changed or _has_query(hits.text[each.start : each.stop])))
    return (offset for offset in hits.offsets if any(offset in each for each in stretches))


def _only_for_config(file: SqlxFile, text: str) -> Iterator[range]:
    """The values of the constants that nothing but the config uses."""
    in_config = Counter(tokens[index] for tokens in file.code["config"] for index in tokens.whole)
    in_file = Counter(WORD.findall(text))
    for tokens in file.code["js"]:
        values = JsBlock(tokens, tokens.inside(0)).values.items()
        yield from (range(*tokens.extent(each)) for name, each in values if 0 < in_config[name] == in_file[name] - 1)


def _has_query(config: str) -> bool:
    """As a row condition may: `user_id in (select user_id from raw.orders)`."""
    return any(SQL_STATEMENT.match(config, found.end()) for found in re.finditer(r"\(\s*", config))
