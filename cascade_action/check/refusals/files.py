"""Files that dbt cannot parse: their syntax, the form of their YAML, and what they define twice."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cascade_action.check.refusals.data_tests import tests_in
from cascade_action.check.refusals.refusal import Refusal
from cascade_action.check.refusals.scope import NODE_SECTIONS
from cascade_action.check.refusals.side import ProjectSide
from cascade_action.repair.dbt.project.layout import as_list, as_mapping
from cascade_action.repair.documents import scalar
from cascade_action.sql.limits import CannotTell

_SECTIONS = (*NODE_SECTIONS, "sources", "exposures", "groups", "unit_tests", "semantic_models", "metrics", "macros")
_LISTS_OF_NAMED = ("columns", "tables")
_LISTS = (*_LISTS_OF_NAMED, "tests", "data_tests", "versions", "constraints")
_NEEDED = {"exposures": ("type", "owner"), "groups": ("owner",)}
_EXPOSURE_TYPES = ("dashboard", "notebook", "analysis", "ml", "application")
# dbt 1.11 takes no others in these sections. A later one may.
_KEYS = {
    "sources": "database project catalog schema dataset loader quoting tables overrides"
    " freshness loaded_at_field loaded_at_query",
    "exposures": "type owner label maturity url depends_on",
    "groups": "owner",
}
_DOC = re.compile(r"""\{\{-?\s*doc\(\s*["'](\w+)["']\s*\)""")
_OWN_TESTS = ("unique", "not_null", "accepted_values", "relationships")


def of_syntax(side: ProjectSide, path: str) -> Iterator[Refusal]:
    if error := side.manifest.jinja_error(path):
        yield Refusal(path, f"its Jinja is not valid: {error.message}", path=f"{path}:{error.lineno}")
    if isinstance(problem := side.loaded(path), CannotTell):
        is_certain = problem.reason.startswith("it is not valid YAML")  # and not merely past a limit
        yield Refusal(path, problem.reason, is_certain, f"{path}:{problem.line}")


def of_file(side: ProjectSide, path: str) -> Iterator[Refusal]:
    if path in side.manifest.macro_paths:
        yield from _macros_defined_twice(side, path)
    if side.yaml(path):
        yield from (Refusal(path, reason) for reason in _malformed(side.yaml(path)))
        yield from (Refusal(path, reason, is_certain=False) for reason in _unknown_keys(side, path))
        yield from _sources_declared_twice(side, path)
        yield from _unknown_names(side, path)


def _macros_defined_twice(side: ProjectSide, path: str) -> Iterator[Refusal]:
    macros = side.inventory.macros.all
    counts = Counter((macro.name, macro.file.package) for macro in macros)
    for macro in macros:
        if macro.file.path == path and counts[macro.name, macro.file.package] > 1:
            yield Refusal(macro.name, "two macros have this name", path=path)


def _malformed(data: dict[str, Any]) -> Iterator[str]:
    for section in _SECTIONS:
        yield from _malformed_list(section, data.get(section), is_named=True)


def _malformed_list(key: str, value: object, is_named: bool) -> Iterator[str]:
    if value is not None and not isinstance(value, list):
        yield f"`{key}` has to be a list"
    for entry in map(as_mapping, as_list(value) if is_named else ()):
        if "name" not in entry:
            yield f"an entry of `{key}` has no name"
        yield from (f"{entry.get('name')} has no `{each}`" for each in _NEEDED.get(key, ()) if each not in entry)
        if key == "exposures" and entry.get("type", "ml") not in _EXPOSURE_TYPES and "{" not in str(entry["type"]):
            yield f"the type of {entry.get('name')} is none of {', '.join(_EXPOSURE_TYPES)}"
        if entry.get("tests") and entry.get("data_tests"):
            yield f"{entry.get('name')} has both `tests` and `data_tests`"
        for inner in _LISTS:
            yield from _malformed_list(inner, entry.get(inner), inner in _LISTS_OF_NAMED)


def _unknown_keys(side: ProjectSide, path: str) -> Iterator[str]:
    for section, keys in _KEYS.items():
        known = ("name", "description", "meta", "tags", "config", *keys.split())
        for entry in side.entries(path, section):
            yield from (f"{entry.get('name')} has the unknown key `{key}`" for key in entry if key not in known)


def _sources_declared_twice(side: ProjectSide, path: str) -> Iterator[Refusal]:
    for (source, name), tables in side.inventory.sources.items() if "sources" in side.yaml(path) else ():
        own = [each for each in tables if not scalar(each.entry.node, "overrides")] if tables[1:] else []
        packages = [each.entry.file.package for each in own if each.is_enabled]
        if len(set(packages)) < len(packages) and any(each.entry.file.path == path for each in own):
            yield Refusal(f"{source}.{name}", "this table of a source is declared twice", path=path)


def _unknown_names(side: ProjectSide, path: str) -> Iterator[Refusal]:
    """Of docs blocks and generic tests. One with a package's name before it is left to that package."""
    package = side.inventory.layout.package_of(path)
    is_all_here = not side.is_partial and not side.manifest.dependencies(package.root).packages_with_models
    for name in sorted(set(_DOC.findall(repr(side.yaml(path)).replace("\\", ""))) - side.manifest.docs):
        yield Refusal(f"doc('{name}')", "no docs block has this name", is_all_here, path)
    tables = (table for source in side.entries(path, "sources") for table in as_list(source.get("tables")))
    for entry in (*side.entries(path, *NODE_SECTIONS), *map(as_mapping, tables)):
        for test in tests_in(entry):
            is_known = test.name in _OWN_TESTS or "." in test.name
            if not is_known and not side.inventory.macros.find(f"test_{test.name}", None, package):
                yield Refusal(str(entry.get("name")), f"there is no generic test {test.name}", is_all_here, path)
