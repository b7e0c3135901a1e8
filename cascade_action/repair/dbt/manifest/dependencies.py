"""What a project takes from outside its repository, and so may have models that no file here shows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cascade_action.repair.dbt.project.layout import PACKAGE_LISTS, Package, as_list, as_mapping, settings_in

_LOOM = "dbt_loom.config.yml"  # of the plugin that brings other projects' models into dbt Core
_ONLY_MACROS = {
    *("dbt_utils", "dbt_expectations", "dbt_date", "codegen", "dbt_codegen", "audit_helper", "dbt_audit_helper"),
    *("dbt_external_tables", "spark_utils", "fivetran_utils", "automate_dv", "dbt_constraints", "dbt_unit_testing"),
}


@dataclass(frozen=True)
class Dependencies:
    packages: tuple[str, ...]  # those that are not installed
    projects: tuple[str, ...]
    has_loom: bool

    @property
    def packages_with_models(self) -> list[str]:
        """Those that are not known to have none."""
        return [name for name in self.packages if name not in _ONLY_MACROS]


def dependencies_of(files: Mapping[str, bytes], project: Package) -> Dependencies:
    packages, projects = [], []
    pending = [project]
    for package in pending:
        pending += [each for each in package.imports if each not in pending]
        lists = [settings_in(files, package.folder + name) for name in PACKAGE_LISTS]
        listed = [as_mapping(entry) for each in lists for entry in as_list(each.get("packages"))]
        projects += [str(as_mapping(entry).get("name")) for each in lists for entry in as_list(each.get("projects"))]
        local = [entry for entry in listed if "local" in entry]
        are_here = len(local) <= sum(not each.is_installed for each in package.imports)
        packages += [_name(entry) for entry in listed if not (are_here and entry in local)]
    installed = {each.name for each in pending if each.is_installed}
    missing = [name for name in packages if not {name, name.removeprefix("dbt_")} & installed]
    return Dependencies(tuple(missing), tuple(projects), project.folder + _LOOM in files)


def _name(entry: Mapping[str, object]) -> str:
    """`dbt_utils` for `dbt-labs/dbt_utils` and for the address of `dbt-utils.git`."""
    place = next((str(entry[key]) for key in ("package", "git", "private", "local", "name") if key in entry), "")
    return re.sub(r"\W", "_", place.rstrip("/").removesuffix(".git").rpartition("/")[2].lower()) or "a package"
