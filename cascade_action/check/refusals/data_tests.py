"""The generic tests in a table's YAML."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from cascade_action.repair.dbt.manifest.code import calls_in
from cascade_action.repair.dbt.project.layout import as_list, as_mapping
from cascade_action.repair.dbt.project.overrides import TableCall


@dataclass(frozen=True)
class GenericTest:
    name: str
    column: str  # empty for one of the whole table
    arguments: Mapping[str, Any]

    @property
    def calls(self) -> list[TableCall]:
        """The other tables that it reads."""
        values = (value for key, value in self.arguments.items() if key != "description")
        return [call for value in values if isinstance(value, str) for call in calls_in(value)]


def tests_in(entry: Mapping[str, Any]) -> Iterator[GenericTest]:
    """Those that are not disabled."""
    owners = [(entry, ""), *((each, each.get("name")) for each in map(as_mapping, as_list(entry.get("columns"))))]
    for owner, column in owners:
        for written in as_list(owner.get("data_tests") or owner.get("tests")):
            name, arguments = _parts(written)
            arguments |= as_mapping(arguments.get("arguments")) | as_mapping(arguments.get("config"))
            if name and arguments.get("enabled", True) is True:
                yield GenericTest(name, str(column or arguments.get("column_name") or ""), arguments)


def _parts(test: object) -> tuple[str, dict[str, Any]]:
    """A test is its name, a mapping from its name to its arguments, or its arguments with a `test_name`."""
    if not isinstance(test, dict):
        return str(test or ""), {}
    if "test_name" in test:
        return str(test["test_name"]), dict(test)
    return next(((str(name), dict(as_mapping(arguments))) for name, arguments in test.items()), ("", {}))
