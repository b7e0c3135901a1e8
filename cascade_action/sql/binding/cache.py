"""Keeps the latest bindings. A patched model is bound by its proof, then for the second witness, and again later."""

from collections import deque
from functools import lru_cache

from cascade_action.sql.binding.statements import Bound, bind
from cascade_action.sql.binding.values import Relation, Tables
from cascade_action.sql.dialects import Dialect

_SIDES = 4  # bindings kept of one text: before a change, partly through it, after it, and without it
_MOST_FIELDS = 500  # in a kept binding's tables and queries together, which bounds the memory

_Asked = dict[tuple[str, ...], Relation]


def cached_bind(sql: str, dialect: Dialect, tables: Tables, exact: bool) -> Bound:
    """As `bind`, and it asks `tables` for the same names. The result is shared, so nothing may alter it."""
    kept = _kept(sql, dialect, exact)
    for answers, bound in kept.copy():  # another thread may add one
        if all(tables(name) == relation for name, relation in answers.items()):
            return bound
    asked: _Asked = {}
    bound = bind(sql, dialect, lambda name: asked.setdefault(name, tables(name)), exact)
    selected = sum(len(entries) for _, projections in bound.notes.selects for entries in projections)
    if selected + sum(len(relation.entries) for relation in asked.values()) <= _MOST_FIELDS:
        kept.append((asked, bound))
    return bound


@lru_cache(maxsize=128)
def _kept(sql: str, dialect: Dialect, exact: bool) -> deque[tuple[_Asked, Bound]]:
    return deque(maxlen=_SIDES)
