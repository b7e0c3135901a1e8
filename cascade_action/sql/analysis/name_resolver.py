"""Answers whether a table in the code is the changed table: it is, it is not, or it may be. Only "is" allows an edit.

The name comes first. Where it leaves a doubt, the catalog's ids of dbt nodes and then its lineage may settle it.
"""

import re
from dataclasses import replace
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from cascade_action.model.urns import ends_with
from cascade_action.sql.analysis.known_tables import KnownTable
from cascade_action.sql.analysis.matching import Matcher
from cascade_action.sql.models import Model
from cascade_action.sql.names import SHARDS, UNKNOWN_SCHEMA, Name, Table, is_known, names_shards
from cascade_action.sql.production import is_for_development
from cascade_action.sql.schema_diff import SchemaDiff, Shape

_GIVE_VALUES = "give the values in the repository's `production`"
_GIVE_PLACE = "set the repository's `database` and `schema`, its `dialect` or its `reads`"


class Fit(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Answer(NamedTuple):
    fit: Fit
    why: str = ""  # for people: the evidence for YES, or the doubt and how to settle it
    is_any_table: bool = False  # nothing but a column's name could point to the changed table


_NO = Answer(Fit.NO)


class NameResolver:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self._project = matcher.project
        self._match = cache(self._match_named)
        self._inputs = cache(self._find_inputs)
        self._namesakes = cache(self._find_namesakes)

    def match(self, table: Table, diff: SchemaDiff) -> Answer:
        if table.is_earlier_build:
            return _NO
        if diff.built:
            return self._match_built(table, diff.built, diff)
        return self._match(table, diff.table, diff.platform, diff.ids)

    def changed_table(self, dotted: str, platform: str = "", ids: frozenset[str] = frozenset()) -> KnownTable:
        """What the catalog has on the table that a caller names; if it has no single one, only what the caller gave."""
        name = dotted.lower()
        namesakes = self.matcher.lookup(".".join(name.split(".")[-2:]))
        found = [each for each in namesakes if ends_with(each.full_name, name)]
        found = [each for each in found if each.full_name == name] or found
        found = [each for each in found if each.platform == platform] or [
            each for each in found if not platform or each.platform in ("", "dbt") or platform == "dbt"
        ]
        found = [each for each in found if not self.matcher.reach.is_elsewhere(each)] or found
        is_one = bool(found) and all(found[0].is_same_as(each) for each in found)
        known = found[0] if is_one else KnownTable(name, platform=platform)
        return replace(known, ids=known.ids | ids, is_built=known.is_built or not ids <= known.ids)

    def _match_named(self, table: Table, dotted: str, platform: str, ids: frozenset[str]) -> Answer:
        names = (*table.names, *table.possible_names)
        last = Name("", "", Name.of(dotted).table)
        if not table.ids and not any(name.agrees_with(last) for name in names):
            return _NO
        changed = self.changed_table(dotted, platform, ids)
        if self.matcher.reach.excludes(changed):
            return _NO
        by_name = self._by_name(table, changed)
        if by_name.fit and (as_shards := self._as_shards(table, changed)):
            return as_shards
        if table.is_redirected and by_name.fit is Fit.MAYBE:
            return _by_macro(table)
        if table.is_redirected or (by_name.fit is Fit.YES and not _is_another_model(table, changed)):
            return by_name
        return self._by_ids(table, changed, by_name) or self._by_lineage(table, changed, by_name) or by_name

    def _by_name(self, table: Table, changed: KnownTable) -> Answer:
        name = changed.name if changed.is_built else self._project.target.completed(changed.name)
        if table.is_ephemeral and not table.is_redirected:
            return _NO
        if table.name.has_dot:
            return self._with_dot(table, changed)
        own = next((each for each in table.names if each.agrees_with(name)), None)
        if own is None or not is_known(own.table):
            return self._by_possible_name(table, changed, name)
        fitting = self.matcher.fitting(table, own)
        rivals = [each for each in fitting if not self._may_be_same(each, changed)]
        return (
            self._by_platform(table, own, changed, rivals)
            or self._as_model(table, own, changed, rivals)
            or self._by_rivals(table, own, changed, rivals)
            or _without_rivals(table, own, changed, is_listed=len(fitting) > len(rivals))
        )

    def _with_dot(self, table: Table, changed: KnownTable) -> Answer:
        """A catalog joins the parts with dots, so `raw."old.orders"` is `wh.raw.old.orders`: a piece too many."""
        pieces, listed = ".".join(table.name).split("."), changed.name_in_instance.split(".")
        surplus = len(listed) - self._project.target.dialect.name_parts
        pairs = list(zip(reversed(pieces), reversed(listed), strict=False))
        said = table.label or table.name.pattern
        if surplus == 0 or any(is_known(ours) and ours != theirs for ours, theirs in pairs):
            return _NO
        if surplus == len(pieces) - len(table.name) and all(is_known(ours) for ours, _ in pairs):
            return Answer(Fit.YES, f"it names {said}")
        return Answer(Fit.MAYBE, f"a part of {said} has a dot of its own; {_GIVE_PLACE}")

    def _as_shards(self, table: Table, changed: KnownTable) -> Answer | None:
        """DataHub may call the shards `events_*` by the name of a plain table, `events`. None if there is no doubt."""
        name = changed.name
        if not self._project.target.dialect.has_wildcard_tables or name.table not in (n.table for n in table.names):
            return None
        if table.is_shards == (names_shards(changed.full_name) or bool(changed.is_sharded)):
            return None
        if table.is_shards:
            is_listed_apart = self.matcher.lookup(name._replace(database="").dotted + SHARDS)
            if is_listed_apart:
                return _NO
            if changed.is_sharded is None and all(each.is_shards for each in self._namesakes(name)):
                return None
        elif names_shards(changed.full_name):
            return _NO
        return Answer(Fit.MAYBE, f"both the shards {name.table}_* and a plain table go by the name {name.dotted}")

    def _find_namesakes(self, name: Name) -> list[Table]:
        """The tables that the project declares, builds or reads, and that may have this name."""
        models = self._project.candidates(SchemaDiff(name.dotted, (), Shape()))
        read = (table for model in models for table in self.matcher.tables_read_by(model) or ())
        tables = (*self._project.tables_called(name.table), *read)
        return [each for each in tables if each.may_be(name) and each.name.has_schema and is_known(each.name.table)]

    def _by_possible_name(self, table: Table, changed: KnownTable, name: Name) -> Answer:
        """For a table whose name in production, as far as it is known, does not say that it is the changed one."""
        possible = next((each for each in (*table.names, *table.possible_names) if each.agrees_with(name)), None)
        if possible is None:
            is_connected = self.matcher.reach.renames_database(changed) and table.may_be(name._replace(database=""))
            if is_connected and not table.is_built and not self.matcher.fitting(table, table.name):
                return Answer(Fit.MAYBE, f"{table.name.database} may be a connector to it; {_GIVE_PLACE}")
            return self._by_alias(table, changed)
        if (table.is_built or table.is_built_elsewhere) and not possible.has_schema and self.matcher.is_source(name):
            return _NO
        said = table.label or possible.pattern or "a placeholder"
        doubt = "does not say which table" if possible in table.names else f"is {table.name.pattern} by default"
        is_any = not re.search(r"[a-z]", Name("", "", possible.table).pattern)
        return Answer(Fit.MAYBE, f"{said} {doubt}; {_GIVE_VALUES}", is_any)

    def _by_platform(self, table: Table, own: Name, changed: KnownTable, rivals: list[KnownTable]) -> Answer | None:
        is_elsewhere = self.matcher.reach.is_elsewhere
        if is_elsewhere(changed) and not all(map(is_elsewhere, rivals)):
            return _NO
        if is_elsewhere(changed) and changed.has_known_platform:
            advice = "if this code can read it, list it in the repository's `reads`"
            return Answer(Fit.MAYBE, f"that table is on {changed.platform}; {advice}")
        if changed.is_in_metastore:
            shown = {each.name.database for each in self.matcher.fitting(table, own._replace(database=""))} - {""}
            if len(shown) > 1:
                return Answer(Fit.MAYBE, f"{' and '.join(sorted(shown))} each have such a table; {_GIVE_PLACE}")
        elif changed.platform and not changed.name.database and any(each.name == own for each in rivals):
            return _NO if own.is_complete else None  # a name of three parts, where its platform has two
        return None

    def _as_model(self, table: Table, own: Name, changed: KnownTable, rivals: list[KnownTable]) -> Answer | None:
        """A model with no full name may only be called like the changed table, as staging models often are."""
        if not (table.is_built or table.is_built_elsewhere) or own.is_complete:
            return None
        name, fits = changed.name, [self._by_name(each, changed) for each in self._inputs(table)]
        inputs = [each.name for each in self._inputs(table) if each.name.has_schema and is_known(each.name.table)]
        if any(each.fit is Fit.YES for each in fits) or any(each.agrees_with(name) for each in inputs):
            return _NO  # no table is built from itself
        is_declared = self.matcher.is_source(name)
        if is_declared and not own.has_schema and (rivals or table.is_built_elsewhere):
            return _NO
        is_in_same_place = own.has_schema and not is_known(name.database)
        is_input = (is_declared or (bool(changed.ids) and not changed.is_built)) and not is_in_same_place
        is_beside_inputs = not own.has_schema and any(each.schema == name.schema for each in inputs)
        is_missing = table.is_built_elsewhere and not own.owner
        if is_input or is_beside_inputs or is_missing or any(each.fit and not each.is_any_table for each in fits):
            return Answer(Fit.MAYBE, f"{table.label or own.pattern} may only share its name; {_GIVE_PLACE}")
        return None

    def _by_rivals(self, table: Table, own: Name, changed: KnownTable, rivals: list[KnownTable]) -> Answer | None:
        said = table.label or own.pattern
        if own == changed.name and own.is_complete:
            rivals = [each for each in rivals if each.name.database]
        if others := [_described(each, changed) for each in rivals] or self._declared_rivals(table, own, changed):
            return Answer(Fit.MAYBE, f"{said} fits {others[0]} too; {_GIVE_PLACE}")
        if _is_development_default(own, table.possible_names):
            return Answer(Fit.MAYBE, f"{said} is {own.pattern} only by a default for development; {_GIVE_VALUES}")
        if table.is_guess:
            return Answer(Fit.MAYBE, f"{said} is {own.pattern} only for some targets or settings; {_GIVE_VALUES}")
        return None

    def _may_be_same(self, known: KnownTable, changed: KnownTable) -> bool:
        """A caller that gives no platform, or only the last parts of a name, does not choose among namesakes."""
        if known.name == changed.name and names_shards(known.full_name) != names_shards(changed.full_name):
            return True  # `_as_shards` tells these two apart
        if changed.platform or changed.urns:
            return known.is_same_as(changed)
        return ends_with(known.full_name, changed.full_name) or ends_with(changed.full_name, known.full_name)

    def _declared_rivals(self, table: Table, own: Name, known: KnownTable) -> list[str]:
        """The project's other tables that the name in the code may mean, or that the changed table's name may."""
        changed = known.name
        if table.is_built and not own.has_schema:  # as where a folder has two copies of a project
            models = (each for each in self._project.tables_called(own.table) if each.model != table.model)
            return [each.model for each in models if each.is_built and not each.is_ephemeral and each.may_be(changed)]
        if table.is_built or table.is_built_elsewhere:
            return []
        declared = [each.name for each in self._project.tables_called(own.table) if each.name.has_schema]
        rivals = [each for each in declared if each.agrees_with(changed) and not each.agrees_with(own)]
        if not table.ids:
            rivals += [each for each in declared if each.agrees_with(own) and not each.agrees_with(changed)]
        elif not (own.is_complete or known.urns):  # of two sources, the one that says more is meant
            rivals += [each for each in declared if each == changed and each != own]
        return [each.dotted for each in rivals]

    def _by_alias(self, table: Table, changed: KnownTable) -> Answer:
        """Another project may give its model any name, so it may be a table that nothing else accounts for."""
        if (
            not (table.is_built_elsewhere and table.name.owner)
            or changed.ids
            or self.matcher.fitting(table, table.name)
        ):
            return _NO
        if any(each.may_be(changed.name) for each in self._project.tables_called(changed.name.table)):
            return _NO
        advice = "ingest that project's dbt manifest into DataHub, or add its repository"
        return Answer(Fit.MAYBE, f"the table of {table.label} is not known; {advice}", is_any_table=True)

    def _by_ids(self, table: Table, changed: KnownTable, by_name: Answer) -> Answer | None:
        """The catalog may have been given the manifest of a target for development, so such names do not count."""
        if not by_name.fit and not table.has_id(changed.ids, suffix="*"):
            return _NO
        listed = (each for name in (*table.names, *table.possible_names) for each in self.matcher.fitting(table, name))
        others = [each for each in listed if table.has_id(each.ids) and not each.is_same_as(changed)]
        others = [each for each in others if not is_for_development(each.full_name)]
        others = [each for each in others if not ends_with(changed.full_name, each.full_name)]  # but for its instance
        if table.has_id(changed.ids):
            said = f"{table.label} is the dbt node of {changed.full_name}"
            if others or (is_for_development(".".join(changed.name[:2])) and not table.is_built_elsewhere):
                return None
            if by_name.fit or table.is_built_elsewhere or table.is_ephemeral:
                return Answer(Fit.YES, said)
            return Answer(Fit.MAYBE, f"in the catalog {said}, yet here it is {table.name.pattern}; {_GIVE_VALUES}")
        if table.is_built_elsewhere and table.has_id(changed.ids, suffix=".v*"):
            return Answer(Fit.MAYBE, f"{table.label} is the latest version, which may be this one or another")
        return _NO if others or not by_name.fit or _is_another_model(table, changed) else None

    def _by_lineage(self, table: Table, changed: KnownTable, by_name: Answer) -> Answer | None:
        """What the catalog says that the table's readers are built from. They have to agree."""
        if not changed.urns or not by_name.fit:
            return None
        names = (*table.names, *table.possible_names)
        rivals = {
            urn for name in names for each in self.matcher.fitting(table, name) for urn in each.urns
        } - changed.urns
        votes = set()
        for model in self._project.candidates(SchemaDiff(changed.full_name, (), Shape(), ids=changed.ids)):
            tables = self.matcher.tables_read_by(model) or frozenset()
            if table in tables:
                upstreams = self._upstreams(model)
                is_alone = not any(each != table and self._by_name(each, changed).fit for each in tables)
                votes.add((is_alone and bool(upstreams & changed.urns), is_alone and bool(upstreams & rivals)))
        if table.ids:  # every reader means the same by it, so one that the catalog lacks does not count
            votes.discard((False, False))
        if votes == {(True, False)}:
            return Answer(Fit.YES, f"DataHub's lineage shows that {table.label or 'its table'} is {changed.full_name}")
        return _NO if votes == {(False, True)} else None

    def _upstreams(self, model: Model) -> set[str]:
        table = model.table
        listed = self.matcher.fitting(table, table.name) if model.relation else []
        own = [each for each in listed if table.has_id(each.ids)] or [each for each in listed if not each.is_built]
        return {urn for each in own for urn in each.upstreams()}

    def _find_inputs(self, table: Table) -> set[Table]:
        """The tables that a model is built from, directly or not, apart from other models'."""
        models = [table.model] if table.model else []
        seen, inputs = set(models), set[Table]()
        for key in models:
            for each in self.matcher.tables_read_by(self._project.models[key]) or ():
                if not each.model:
                    inputs.add(each)
                elif each.model not in seen:
                    seen.add(each.model)
                    models.append(each.model)
        return inputs

    def _match_built(self, table: Table, built: Table, diff: SchemaDiff) -> Answer:
        """For a model whose columns the patch changes, and code that names its table without `ref`."""
        if table.is_redirected and table.key != built.key and any(map(built.may_be, table.possible_names)):
            return _by_macro(table)
        if table.is_built or table.is_built_elsewhere or built.is_ephemeral:
            return _NO
        own = next((name for name in (*table.names, *table.possible_names) if built.may_be(name)), None)
        if own is None or any(table.name in each.names for each in self._inputs(built)):
            return _NO
        said = table.label or own.pattern or "a placeholder"
        listed = self.matcher.fitting(built, built.name)
        if len(identified := [each for each in listed if built.has_id(each.ids)]) == 1:
            return self._match(table, identified[0].full_name, identified[0].platform, frozenset())
        is_same = own in table.names and own[1:] == built.name[1:] and (own.has_schema or UNKNOWN_SCHEMA in own.schema)
        is_only = len(listed) == 1 and listed[0].name.agrees_with(own) and len(self.matcher.fitting(table, own)) == 1
        if is_same and (own.database == built.name.database or is_only or not is_known(own.database)):
            return Answer(Fit.YES, f"{said} is the table of {built.model}")
        theirs = {column.name.lower() for column in self.matcher.columns(table) or ()}
        ours = {column.name.lower() for column in (*diff.before.columns, *diff.columns_after())}
        if diff.before.is_listed and len(theirs - ours) > len(theirs & ours):
            return _NO  # most of its columns are not the model's
        return Answer(Fit.MAYBE, f"{said} may be the table of {built.model}; {_GIVE_PLACE}", not is_known(own.table))


def _without_rivals(table: Table, own: Name, changed: KnownTable, is_listed: bool) -> Answer:
    """For a name that agrees with the changed table's, and with no other that is known."""
    said = f"{table.label} is {own.pattern}" if table.label else f"it names {own.pattern}"
    if changed.is_built and not changed.name.has_schema:
        return Answer(Fit.MAYBE, f"the schema of {changed.full_name} is not known; set `schema` for its repository")
    if own.is_complete:
        return Answer(Fit.YES, said)
    if is_listed:
        return Answer(Fit.YES, f"{said}, and no other table in the catalog fits")
    if own.has_schema or UNKNOWN_SCHEMA in own.schema or own.owner in filter(None, changed.name[:2]):
        return Answer(Fit.YES, f"{said}, and no other table of that name is known")
    return Answer(Fit.MAYBE, f"{said}, whose schema is not known; give a catalog, or {_GIVE_VALUES}")


def _by_macro(table: Table) -> Answer:
    return Answer(Fit.MAYBE, f"the project's own macro decides what {table.label} reads")


def _is_another_model(table: Table, changed: KnownTable) -> bool:
    """Both are models and their ids differ. A full name outweighs that, as a model can be renamed behind an alias."""
    is_model = bool(table.ids) and (table.is_built or table.is_built_elsewhere)
    return is_model and changed.is_built and not table.name.has_schema and not table.has_id(changed.ids)


def _is_development_default(own: Name, possible: tuple[Name, ...]) -> bool:
    varying = {part for name in possible for part, other in zip(own, name, strict=True) if part != other}
    return any(is_for_development(part) for part in varying)


def _described(rival: KnownTable, changed: KnownTable) -> str:
    return rival.full_name + (f" on {rival.platform}" if rival.platform != changed.platform else "")
