"""Compares a model's compiled SQL before a rename with its SQL after the rename and the patch."""

from sqlglot import exp

from tests.benchmarks.trials.query import Origin

_BARE = {"expressions", "from_"}


def damage(before, after, rename):
    """What the patch made wrong."""
    for read in after.reads(rename.new):
        if read.origin is Origin.OTHER:
            yield f"line {read.line} of its SQL reads {rename.new} from another table"
    was, now = ([each.origin for each in query.reads(rename.old)].count(Origin.COMPUTED) for query in (before, after))
    if now < was:
        yield f"a use of the alias {rename.old} now reads something else"


def breakage(before, after, rename):
    """What the rename broke, and the patch did not mend."""
    for read in after.reads(rename.old):
        if read.origin is Origin.TABLE:
            yield f"line {read.line} of its SQL still reads {rename.old} from the table"
    was, now = before.outputs(rename.old), after.outputs(rename.new)
    if len(was) != len(now) or any(old and old != new for old, new in zip(was, now, strict=True)):
        lost, gained = [each for each in was if each not in now], [each for each in now if each not in was]
        yield f"its columns change: it loses {lost} and gains {gained}"


def is_only_renamed(before, after, rename):
    """Whether the two are the same query, but for the name and the aliases and subqueries that restore it."""
    return _without_rename(before.tree, rename) == _without_rename(after.tree, rename)


def _without_rename(tree, rename):
    tree = tree.copy()
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("quoted", False)
        identifier.set("this", identifier.name.replace(rename.new, rename.old))
    for node in reversed(list(tree.walk())):  # children first
        if isinstance(node, exp.Column) and node.name == rename.old:
            node.replace(exp.column(rename.old))
        elif isinstance(node, exp.Alias) and node.alias == rename.old and node.this == exp.column(rename.old):
            node.pop() if node.arg_key == "rename" else node.replace(node.this)
        elif isinstance(node, exp.Subquery) and (table := _wrapped_table(node.this, rename.old)):
            table.set("alias", None if node.alias == table.name else node.args.get("alias"))
            node.replace(table)
        elif isinstance(node, exp.Table) and node.alias == node.name:
            node.set("alias", None)
    return tree


def _wrapped_table(select, column):
    """The `t` of `select * from t` or `select *, column from t`."""
    if not isinstance(select, exp.Select) or {key for key, set_ in select.args.items() if set_} != _BARE:
        return None
    table, listed = select.args["from_"].this, [each.sql(comments=False) for each in select.selects]
    return table if isinstance(table, exp.Table) and listed in (["*"], ["*", column]) else None
