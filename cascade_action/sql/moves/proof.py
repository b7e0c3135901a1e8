"""Proves that a patched model means by the new name what the original meant by the old one.

It is given whole files, in a project whose own declarations have been patched, and knows nothing of the edits.
"""

import re
from collections import Counter
from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.patch import Outcome, RunResult
from cascade_action.sql.analysis.project_binder import BEFORE
from cascade_action.sql.binding.statements import Statement, query_text
from cascade_action.sql.binding.values import named_contents
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.moves.binder import TABLE, MoveBinder
from cascade_action.sql.moves.references import TableReference, references_in, scope_of, words_in
from cascade_action.sql.names import Table
from cascade_action.sql.proof import BranchPair, Disproved, paired
from cascade_action.sql.text import Overlay


def prove_move(before: MoveBinder, after: MoveBinder, model: Model, patched: Overlay) -> list[BranchPair]:
    """The model's branches before and after the patch, in pairs. Raises `Disproved` with the first difference."""
    rules = model.rules
    if objection := rules.objection_to_text(patched):
        raise Disproved(objection)
    try:
        branches = before.bind(model, BEFORE), after.bind(after.project.models[model.key], BEFORE, patched)
    except CannotTell as problem:
        raise Disproved(problem.reason) from None
    pairs = list(paired(*branches, rules.template_language))
    for ours, theirs in {(b.rendered.sql, a.rendered.sql): (b, a) for b, a in pairs}.values():
        was, now = references_in(before, ours), references_in(after, theirs)
        _check_none_is_left(after, theirs, now)
        _compare_tables(before, after, ours, theirs)
        _compare_statements(ours, theirs, was, now)
        _compare_texts(ours, theirs, was, now)
    for ours, theirs in pairs:
        if objection := rules.objection_to_config(ours.rendered, theirs.rendered, {}, ()):
            raise Disproved(objection)
    return pairs


def is_built_by_framework(table: Table) -> bool:
    """Whether a framework builds the table, so that its name for it, such as a `ref()`, leads to wherever it is."""
    return bool(table.ids) and (table.is_built or table.is_built_elsewhere)


def old_tables(binder: MoveBinder, branch: BoundBranch) -> Iterator[Table]:
    """The moved tables that a branch reads or inspects by their old names, also in a string or in unrendered text."""
    unrendered = (table for gap in branch.rendered.unrendered for table in gap.tables)
    tables = (*branch.tables.values(), *branch.rendered.inspected, *unrendered)
    return (table for table in tables if binder.leaving(table) and not is_built_by_framework(table))


def executed_move(before: MoveBinder, after: MoveBinder, pairs: list[BranchPair]) -> RunResult:
    """Runs the first query that differs, with the same made-up rows under both names."""
    for ours, theirs in pairs:
        for old, new in zip(ours.own_statements, theirs.own_statements, strict=True):
            old_sql, new_sql = query_text(ours.bound, old), query_text(theirs.bound, new)
            if old_sql == new_sql:
                continue
            from cascade_action.sql.execution import Input, same_rows

            inputs = []
            for parts, table in ours.tables.items():
                found, move = before.diff_of(table), (before.leaving(table) or (None,))[0]
                shape = found.diff.before if found else before.shape(table)
                moved = [
                    ".".join(name) for name, each in theirs.tables.items() if move and after.arriving(each) is move
                ]
                inputs.append(Input(".".join(parts), shape.exact_columns, new_names=tuple(moved)))
            if sum(bool(each.new_names) for each in inputs) > len({each.new_names for each in inputs} - {()}):
                return RunResult(Outcome.NOT_RUN, "it writes the table's name in several ways")
            return same_rows(old_sql, new_sql, before.dialect.grammar, inputs)
    return RunResult(Outcome.NOT_RUN, "only queries are run, and the patch alters none")


def _check_none_is_left(binder: MoveBinder, branch: BoundBranch, references: list[TableReference]) -> None:
    named = (each.table for each in references if each.found and not is_built_by_framework(each.table))
    if table := next(named, None) or next(old_tables(binder, branch), None):
        raise Disproved(f"it would still name {table.name.pattern}, by way of a template, a placeholder or a string")


def _compare_tables(before: MoveBinder, after: MoveBinder, ours: BoundBranch, theirs: BoundBranch) -> None:
    """Raises `Disproved` if a table that has not moved is replaced. Later checks would too, less plainly."""
    was, now = (
        {binder.identity(table): ".".join(parts) for parts, table in branch.tables.items() if not binder.diff_of(table)}
        for binder, branch in ((before, ours), (after, theirs))
    )
    for old, new in zip(sorted(was.keys() - now), sorted(now.keys() - was), strict=False):
        raise Disproved(f"it would also put {now[new]} in place of {was[old]}, which has not moved")


def _compare_statements(
    before: BoundBranch, after: BoundBranch, was: list[TableReference], now: list[TableReference]
) -> None:
    if Counter(each.move for each in was) != Counter(each.move for each in now):
        raise Disproved("its new name would be taken for something else")
    if len(before.bound.statements) != len(after.bound.statements):
        raise Disproved("its SQL would no longer parse")
    for ours, theirs in zip(before.bound.statements, after.bound.statements, strict=True):
        if _is_only_text(ours):
            continue
        if ours.builds != theirs.builds and not any(e.is_created and ours.start in e.statement for e in was):
            raise Disproved("it would build another table")
        if ours.result.rows != theirs.result.rows:
            raise Disproved("it would give other rows: a filter, join, grouping or order means something else")
        if named_contents(ours.result.entries) != named_contents(theirs.result.entries):
            raise Disproved("its columns would have other names or hold something else")
        if _clashes(theirs.node) > _clashes(ours.node):
            raise Disproved("two of its tables would have one name")
    for key, fault in after.notes.faults.items():
        if key not in before.notes.faults:
            raise Disproved(fault.reason)


def _compare_texts(
    before: BoundBranch, after: BoundBranch, was: list[TableReference], now: list[TableReference]
) -> None:
    """What has no bound meaning must stay as it is but for the table's name, on which nothing else may depend."""
    if _unbound_texts(before, was) != _unbound_texts(after, now):
        raise Disproved("a statement that Cascade does not follow would change")
    sql = before.rendered.sql
    for reference in (each for each in was if each.found and each.node is None):
        if not reference.is_certain:
            raise Disproved("it is named in a statement that Cascade does not follow")
        if _is_qualifier_in(sql, reference, [each.written.start for each in was]):
            raise Disproved("its name may be a qualifier in a statement that Cascade does not follow")


def _is_qualifier_in(sql: str, reference: TableReference, tables: list[int]) -> bool:
    """Whether SQL that is not parsed may depend on the reference's name. `tables` are the offsets of all references."""
    move, words = reference.move, words_in(sql, reference.statement)
    following = [word[0].lower() for word in words if word.start() >= reference.written.end][:1]
    if following == ["as"] and not reference.is_created:
        return False
    others = [re.sub(r"""["`\[\]]""", "", word[0].lower()) for word in words if word.start() not in tables]
    qualifiers = [word.split(".")[:-1] for word in others]
    if TABLE in move.changed:
        return any(parts[-1:] in ([move.old.name.table], [move.new.name.table]) for parts in qualifiers)
    return any(len(parts) > 1 and parts[-1] == move.old.name.table for parts in qualifiers)


def _unbound_texts(branch: BoundBranch, references: list[TableReference]) -> list[str]:
    sql = branch.rendered.sql
    texts = [sql[each.start : each.end] for each in branch.bound.statements if _is_only_text(each)]
    texts += [item.text for item in branch.bound.unparsed]
    for stretch in {each.statement for each in references}:
        text = whole = sql[stretch.start : stretch.stop]
        for each in sorted((e for e in references if e.statement == stretch), key=lambda e: -e.written.start):
            start, end = each.written.start - stretch.start, each.written.end - stretch.start
            text = f"{text[:start]}<{each.move.new.key}>{text[end:]}"
        texts = [text if each == whole else each for each in texts]
    return texts


def _is_only_text(statement: Statement) -> bool:
    """DDL without a query, whose meaning to the binder is its text."""
    node = statement.node
    return isinstance(node, exp.Create | exp.Drop) and not isinstance(node.expression, exp.Query)


def _clashes(root: exp.Expr) -> int:
    """How many FROM items have the name of another in their scope."""
    items = (each for each in root.find_all(exp.Table, exp.Subquery) if isinstance(each.parent, exp.From | exp.Join))
    names = Counter((id(scope_of(each)), each.alias_or_name.lower()) for each in items if each.alias_or_name)
    return names.total() - len(names)
