"""Finds the datasets that came or went about some time, without reading the others."""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from cascade_action.journal import tables
from cascade_action.journal.database import Database
from cascade_action.journal.formats import load
from cascade_action.journal.rows import OPEN_STATES, chunks
from cascade_action.model.record import TrackedDataset
from cascade_action.model.schema import Schema
from cascade_action.util.digest import digest

Span = tuple[int, int, int]  # the earliest time, the one to be near to, and the latest

_DATASETS, _RECORDS = tables.datasets.c, tables.records.c
_DISTINCT = 3  # more removed tables than this with the same columns are shards or scratch tables


def signature(schema: Schema | None) -> str | None:
    """A digest of the column names."""
    return digest(*sorted(column.name.casefold() for column in schema)) if schema else None


class Turnover:
    def __init__(self, database: Database) -> None:
        self._database = database

    def came(self, span: Span, most: int, like: Iterable[Schema | None]) -> list[TrackedDataset]:
        """The `most` nearest on each side that are still there, and as many with the columns of one of these."""
        within = sa.select(_DATASETS.body).where(_DATASETS.came.between(span[0], span[2]))
        signatures = chunks(sorted(set(filter(None, map(signature, like)))))
        alike = (within.where(_DATASETS.signature.in_(each)).order_by(_DATASETS.came.desc()) for each in signatures)
        return self._datasets((*_nearest(_DATASETS.came, span), *alike), most)

    def went(self, span: Span, most: int) -> list[TrackedDataset]:
        """The `most` nearest on each side that are still gone."""
        return self._datasets(_nearest(_DATASETS.went, span), most)

    def _datasets(self, queries: Iterable[sa.Select[Any]], most: int) -> list[TrackedDataset]:
        with self._database.reading() as connection:
            bodies = dict.fromkeys(body for query in queries for body in connection.scalars(query.limit(most)))
        return [load(TrackedDataset, body) for body in bodies]


def waking(new: Collection[TrackedDataset], window: int, due: int) -> sa.Update:
    """Makes due the removals that these new datasets may explain: open ones, and closed ones with their columns."""
    recent = _DATASETS.went >= min(each.presence.came for each in new) - window
    alike = recent & _DATASETS.signature.in_({signature(each.schema) for each in new})
    rare = (
        sa.select(_DATASETS.signature).where(alike).group_by(_DATASETS.signature).having(sa.func.count() <= _DISTINCT)
    )
    is_open = _RECORDS.state.in_(OPEN_STATES) & sa.exists().where(recent, _DATASETS.urn == _RECORDS.dataset)
    is_alike = _RECORDS.dataset.in_(sa.select(_DATASETS.urn).where(recent, _DATASETS.signature.in_(rare)))
    is_later = _RECORDS.heard.is_(None) & (_RECORDS.due.is_(None) | (_RECORDS.due > due))
    return tables.records.update().where(is_later, is_open | is_alike).values(due=due)


def _nearest(time: sa.Column[int], span: Span) -> list[sa.Select[Any]]:
    (first, middle, last), bodies = span, sa.select(_DATASETS.body)
    return [
        bodies.where(time.between(first, middle)).order_by(time.desc()),
        bodies.where(time.between(middle + 1, last)).order_by(time),
    ]
