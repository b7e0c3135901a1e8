"""Where a project's own `source` or `ref` macro sends the SQL that calls it.

Models are rendered with dbt's own two functions, so the macro is run here, once for each table that it may tell apart.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from cascade_action.repair.dbt.project.macros import Macro
from cascade_action.repair.dbt.template.adapter import DbtRelation
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.splices import SQL_COMMENT
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table, is_known

# From a template and further vars to its outputs, production's first, and whether that is a guess.
Outputs = Callable[[str, Mapping[str, Any]], tuple[Sequence[str], bool]]

_GIVEN = "cascade__given"  # the var in which the stand-ins are passed
_ANY_NAME = Name(*(f"{UNKNOWN}given_{part}" for part in Name._fields))
_BUILTIN_CALL = re.compile(r"\bbuiltins\.\w+\([^()]*\)")
_PART_OF_NAME = re.compile(r"(?<!target)\.(?:database|schema|identifier|name|table)\b|\b(?:graph|varargs)\b")
_PART = r"""(?:[\w$]+|"[^"]+"|`[^`]+`|\[[^]]+\])"""
_ALL_OF_TABLE = re.compile(
    rf"(?:\(\s*select\s+\*\s+from\s+)?({_PART}(?:\.{_PART})*)(?:\s*\)|\s+(?:where|limit)\s.*|)", re.S
)


class _BuiltinRelation(DbtRelation):
    def replace_path(self, **parts: str) -> DbtRelation:
        return self.incorporate(parts)


class Override:
    def __init__(self, macro: Macro, dialect: Dialect, outputs: Outputs) -> None:
        self._macro = macro
        self._dialect = dialect
        self._outputs = outputs

    def of_source(self, table: Table, source: str, name: str) -> Table:
        """The table that `source(source, name)` reads, given the declared one."""
        names, is_guess = self._read_for(table.name, [source, name], {})
        if not names:
            return _anywhere(table)
        read = {own: self._read_for(own, [source, name], {})[0] for own in (*table.other_names, *table.possible_names)}
        return replace(
            table,
            name=names[0],
            other_names=tuple(each for own in table.other_names for each in read[own][:1]),
            possible_names=(*names[1:], *(each for own in table.possible_names for each in read[own])),
            is_guess=table.is_guess or (is_guess and any(_differs(each, names[0]) for each in names)),
            is_redirected=_differs(names[0], table.name),
        )

    def of_model(self, table: Table, node: Mapping[str, Any]) -> Table:
        """It is still built where it was, so if its readers are sent elsewhere, neither place is certain."""
        place = dict(zip(("database", "schema", "alias"), table.name, strict=True))
        names, is_guess = self._read_for(table.name, [node["name"]], {**node, **place, "config": {}})
        if not names:
            return _anywhere(table)
        others = [each for each in (names if is_guess else names[:1]) if _differs(each, table.name)]
        return _redirected(table, others) if others else table

    def _read_for(self, name: Name, arguments: list[str], node: Mapping[str, Any]) -> tuple[list[Name], bool]:
        """No names if the macro cannot be followed."""
        outputs, is_guess = self._for_any_table or self._run(name, arguments, node)
        names = [_name_in(output, name) for output in outputs]
        return list(dict.fromkeys(filter(None, names))) if names[0] else [], is_guess

    @cached_property
    def _for_any_table(self) -> tuple[Sequence[str], bool] | None:
        """None if the macro looks at the names, and does not just hand them to dbt's function."""
        signature, _, body = _BUILTIN_CALL.sub("", self._macro.definition.source).partition("%}")
        parameters = re.findall(r"[(,]\s*(\w+)\s*(?=[,)])", signature)
        if _PART_OF_NAME.search(body) or not set(parameters).isdisjoint(re.findall(r"\w+", body)):
            return None
        return self._run(_ANY_NAME, [UNKNOWN_VALUE] * (2 if self._macro.name == "source" else 1), {})

    def _run(self, name: Name, arguments: list[str], node: Mapping[str, Any]) -> tuple[Sequence[str], bool]:
        def builtin(*given: object, **_: object) -> DbtRelation:
            """What dbt gives for another table's names is not known here."""
            is_same = list(given[-len(arguments) :]) == arguments
            return _BuiltinRelation(*(name if is_same else ("", "", f"{UNKNOWN}another")), self._dialect)

        builtins = SimpleNamespace(ref=builtin, source=builtin)
        given = {
            "builtins": builtins,
            "upstream_prod": builtins,  # a package whose `ref` is dbt's own in production
            "graph": {
                "nodes": {f"{node['resource_type']}.{node['package_name']}.{node['name']}": node} if node else {}
            },
            "project_name": self._macro.file.package.name,
            "arguments": arguments,
        }
        opening = f"{{% set {', '.join(given)} = var('{_GIVEN}') %}}"
        text = f"{opening}{self._macro.definition.source}{{{{ macro_{self._macro.name}(*arguments) }}}}"
        return self._outputs(text, {_GIVEN: list(given.values())})


def _name_in(output: str, given: Name) -> Name | None:
    """For a name, or a subquery with all of one table's columns. A part that is left out is taken to stay."""
    found = _ALL_OF_TABLE.fullmatch(re.sub(SQL_COMMENT, " ", output, flags=re.DOTALL).strip())
    parts = ["", "", *(part.strip('"`[]') for part in re.findall(_PART, found[1] if found else ""))]
    for stand_in, own in zip(_ANY_NAME, given, strict=True):
        parts = [part.replace(stand_in, own) for part in parts]
    if not found or not (is_known(parts[-1]) or parts[-1] == given.table != UNKNOWN_VALUE):
        return None
    return Name(*(part or own for part, own in zip(parts[-3:], given, strict=True)))


def _differs(one: Name, other: Name) -> bool:
    """A database that the checkout does not show may well be the one that the macro names."""
    return one[1:] != other[1:] or not one.agrees_with(other)


def _anywhere(table: Table) -> Table:
    return _redirected(table, [Name(UNKNOWN_VALUE, UNKNOWN_VALUE, table.name.table)])


def _redirected(table: Table, names: Sequence[Name]) -> Table:
    return replace(table, possible_names=(*table.possible_names, *names), is_guess=True, is_redirected=True)
