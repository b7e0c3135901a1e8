"""Pairs removed tables with the new tables that they may have become."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cascade_action.detect.names import words
from cascade_action.model.move import Pairing, SeenTable
from cascade_action.model.urns import dataset_key, platform_of
from cascade_action.util.clock import DAY, HOUR
from cascade_action.util.groups import grouped

WINDOW = 14 * DAY  # between a removal and its successor's arrival, in either order; two weekly ingestions

_ONE_RUN = 6 * HOUR  # from an ingestion's first table to its removals
_ALIKE = 0.6  # the share of columns in common
_ALIKE_NAMESAKES = 0.5
_FEW = 20  # candidates for each key and each table, which keeps the cost linear when thousands look the same
_ALTERNATIVES = 9
_CASE_SENSITIVE = frozenset({"bigquery", "clickhouse", "mariadb", "mysql", "oracle", "postgres", "snowflake"})
_COPY_WORDS = frozenset(
    words("backup bak bkp bk copy clone old archive snapshot tmp temp scratch test dev sandbox deprecated legacy")
)
_NUMBERED = re.compile(r"(?<![v\d])\d+$|\d{4}")
_COMMON_COLUMNS = frozenset(
    {"id", "name", "key", "value", "code", "type", "data", "description", "created_at", "updated_at", "deleted_at"}
)


class _Rank(NamedTuple):
    is_same_table: bool
    certain: bool
    is_likely: bool
    is_namesake: bool
    share: float


class _Match(NamedTuple):
    rank: _Rank
    old: SeenTable
    new: SeenTable
    evidence: tuple[str, ...]


class NewTables:
    """Finds the few among many new tables that are worth comparing with a removed one."""

    def __init__(self, tables: Iterable[SeenTable]) -> None:
        self._tables = {table.urn: table for table in tables}
        self._by_key = grouped((key, table.urn) for table in self._tables.values() for key in _keys(table))
        self._by_column = grouped((column, table.urn) for table in self._tables.values() for column in table.columns)

    def like(self, old: SeenTable) -> list[str]:
        """The URNs of those with its name, or with most of its columns."""
        rare = (urns for column in sorted(old.columns) if len(urns := self._by_column.get(column, ())) <= 2 * _FEW)
        sharing = Counter(urn for urns in rare for urn in urns).most_common(_FEW)
        keyed = (urn for key in _keys(old) for urn in self._by_key.get(key, ())[:_FEW])
        found = (self._tables[urn] for urn in dict.fromkeys((*keyed, *(urn for urn, _ in sharing))))
        return [
            new.urn
            for new in found
            if new.urn != old.urn and _is_beside(old, new) and (_is_namesake(old, new) or _share(old, new) >= _ALIKE)
        ]


def pair(options: Iterable[tuple[SeenTable, Sequence[SeenTable]]]) -> dict[str, Pairing]:
    """The best candidate of each removed table that has one, by its URN. A new table goes to its best claim."""
    matches = [match for old, news in options for new in news if (match := _match(old, new))]
    standing = (
        kept for rivals in grouped((each.new.urn, each) for each in matches).values() for kept in _against(rivals)
    )
    by_old = grouped((each.old.urn, each) for each in sorted(standing, key=lambda each: each.new.urn))
    ranked = {urn: sorted(own, key=lambda each: each.rank, reverse=True) for urn, own in by_old.items()}
    ways = Counter(_way(best) for best, *_ in ranked.values() if best.rank.is_namesake)
    return {urn: _pairing(own, with_schema=ways[_way(own[0])] > 1) for urn, own in ranked.items()}


def stated_pairing(old: SeenTable, new: SeenTable, evidence: tuple[str, ...]) -> Pairing:
    is_same = new.local_name.lower() == old.local_name.lower() and _is_spelt_alike(old, new)
    return Pairing(old.prefix + new.local_name, new.urn, new.schema, evidence=evidence, is_same_table=is_same)


def is_on_same_server(old: SeenTable, new: SeenTable) -> bool:
    """Whether SQL that read one could read the other. An instance that only one of them has tells nothing."""
    instances = {table.prefix.lower() for table in (old, new)} - {""}
    return _is_beside(old, new) and len(instances) < 2


def _match(old: SeenTable, new: SeenTable) -> _Match | None:
    if new.removed or new.urn == old.urn or not is_on_same_server(old, new):
        return None
    share, is_namesake, identity = _share(old, new), _is_namesake(old, new), tuple(_identity(old, new))
    if _is_same_table(old, new):
        return _Match(_Rank(True, True, True, True, share), old, new, ())
    if not identity and old.local_name == new.local_name and old.prefix != new.prefix:
        return None  # a second server's table of that name
    shared = old.columns & new.columns
    is_telling = is_namesake or sum(not name.startswith("_") for name in shared - _COMMON_COLUMNS) > 1
    is_alike = share == 1 or (is_telling and share >= (_ALIKE_NAMESAKES if is_namesake else _ALIKE))
    if not (identity or (is_alike and _came_for(old, new))):
        return None
    doubts = [
        *doubts_about_name(old.local_name, new.local_name),
        *(() if identity or is_telling else ["many tables have such columns"]),
    ]
    columns = "the same columns" if share == 1 else f"{len(shared)} of the {len(old.columns)} columns"
    evidence = identity or (
        f"it appeared when the old table went, and has {columns}",
        *["it has the same name"][:is_namesake],
    )
    rank = _Rank(False, bool(identity) and not doubts, not doubts, is_namesake, share)
    return _Match(rank, old, new, (*evidence, *(f"but {doubt}" for doubt in doubts)))


def _against(rivals: Sequence[_Match]) -> Iterator[_Match]:
    """Those of the claims to one new table that no other beats. After a -> b -> c, `a` and `b` are no rivals."""
    strongest = sorted(rivals, key=lambda each: each.rank, reverse=True)[:_FEW]
    for match in rivals:
        others = (each for each in strongest if each is not match and not _is_one_table(each.old, match.old))
        best = next(others, None)
        if match.rank.certain or best is None or best.rank < match.rank:
            yield match
        elif best.rank == match.rank:
            doubt = "but another removed table fits it as well"
            yield match._replace(rank=match.rank._replace(is_likely=False), evidence=(*match.evidence, doubt))


def _pairing(ranked: Sequence[_Match], with_schema: bool) -> Pairing:
    """`with_schema` says that other tables went the same way, beside which a table of another name is no candidate."""
    best, *others = ranked
    pairing = stated_pairing(best.old, best.new, best.evidence)
    is_tied = bool(others) and others[0].rank == best.rank
    if best.rank.is_same_table or (best.rank.certain and not is_tied):
        return pairing
    listed = [each for each in others if not with_schema or (each.rank.is_namesake and each.rank.is_likely)]
    alternatives = tuple(best.old.prefix + each.new.local_name for each in listed[:_ALTERNATIVES])
    is_unlikely = is_tied or not best.rank.is_likely
    return replace(pairing, certain=False, alternatives=alternatives, is_unlikely=is_unlikely, is_same_table=False)


def _identity(old: SeenTable, new: SeenTable) -> Iterator[str]:
    if old.identity.table_id and old.identity.table_id == new.identity.table_id:
        yield "the platform gives both the same table id"
    if old.urn in new.renamed_from:
        yield "lineage has the statement that renamed it"


def _is_same_table(old: SeenTable, new: SeenTable) -> bool:
    """Whether the URNs differ only in letter case, or the new one came with an instance more or less."""
    is_in_one_run = _came_for(old, new) and abs(new.presence.came - old.presence.went) <= _ONE_RUN
    is_new_instance = old.local_name.lower() == new.local_name.lower() and is_in_one_run
    is_alike = not (old.columns and new.columns) or _share(old, new) >= _ALIKE_NAMESAKES
    return (old.name.lower() == new.name.lower() or is_new_instance) and is_alike and _is_spelt_alike(old, new)


def _is_spelt_alike(old: SeenTable, new: SeenTable) -> bool:
    spellings = {table.identity.spelling for table in (old, new)} - {""}
    return platform_of(old.urn) not in _CASE_SENSITIVE or len(spellings) < 2


def _came_for(old: SeenTable, new: SeenTable) -> bool:
    """Whether `new` came about when `old` went. One that came with it, or before it, has always been another table."""
    was, now = old.presence, new.presence
    is_later = now.came > was.came and not (now.run_id and now.run_id == was.run_id)
    return is_later and abs(now.came - was.went) <= WINDOW


def _is_one_table(one: SeenTable, other: SeenTable) -> bool:
    """Whether one of two removed tables came when the other went, and outlived it."""
    first, second = sorted((one, other), key=lambda table: table.presence.went)
    return _came_for(first, second) and first.presence.went < second.presence.went


def doubts_about_name(old: str, new: str) -> list[str]:
    """Why the new name may be that of a copy. Both are dotted."""
    if _COPY_WORDS & (words(new) - words(old)):
        return ["it is named like a copy"]
    was, now = (_NUMBERED.findall(name.rpartition(".")[2]) for name in (old, new))
    return ["it is named like a shard or a dated copy"] if now and now != was else []


def _share(old: SeenTable, new: SeenTable) -> float:
    return len(old.columns & new.columns) / max(len(old.columns), len(new.columns), 1)


def _is_beside(old: SeenTable, new: SeenTable) -> bool:
    return _place(old) == _place(new)


def _is_namesake(old: SeenTable, new: SeenTable) -> bool:
    return _last(old) == _last(new)


def _place(table: SeenTable) -> tuple[str, str] | None:
    key = dataset_key(table.urn)
    return key and (key.platform, key.env)


def _last(table: SeenTable) -> str:
    return table.name.rpartition(".")[2].lower()


def _way(match: _Match) -> tuple[object, ...]:
    schemas = (table.name.rpartition(".")[0].lower() for table in (match.old, match.new))
    return match.rank.is_namesake, _place(match.old), *schemas


def _keys(table: SeenTable) -> list[object]:
    parts = table.name.lower().split(".")
    return [(_place(table), key) for key in (*(tuple(parts[-n:]) for n in (3, 2, 1)), table.columns) if key]
