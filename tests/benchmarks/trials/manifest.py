"""What dbt's manifest says about who reads a source, directly or through macros."""

import json
import posixpath
import re
from collections import defaultdict
from functools import cache

import yaml

from tests.benchmarks.trials.terms import word

_CALL = re.compile(r"(\w+)\s*\(")


class Manifest:
    """Holds the project's own files and those of its local packages, each by its `path` from the project's folder."""

    def __init__(self, path, project):
        data = json.loads(path.read_bytes())
        folders = {
            yaml.safe_load(file.read_bytes())["name"]: file.parent.relative_to(project).as_posix()
            for file in project.rglob("dbt_project.yml")
            if "dbt_packages" not in file.relative_to(project).parts
        }

        def located(entry, path):
            return posixpath.normpath(posixpath.join(folders[entry["package_name"]], path.split("://")[-1]))

        def own(kind):
            return {
                key: entry | {"path": located(entry, entry["original_file_path"])}
                for key, entry in data[kind].items()
                if entry["package_name"] in folders
            }

        nodes, self.macros, self.sources = own("nodes"), own("macros"), own("sources")
        self.nodes = {
            key: node
            for key, node in nodes.items()
            if node.get("raw_code") and not node["path"].endswith((".yml", ".yaml"))
        }
        self.yaml_paths = {entry["path"] for entry in (self.sources | own("unit_tests")).values()}
        self.yaml_paths |= {located(node, node["patch_path"]) for node in nodes.values() if node.get("patch_path")}
        self._children = data["child_map"]
        self._macros_named = defaultdict(set)
        for key, macro in self.macros.items():
            self._macros_named[macro["name"]].add(key)
        self._calls = cache(self._direct_calls)

    def tables(self):
        """The sources, grouped by the table that they declare."""
        groups = defaultdict(list)
        for _, source in sorted(self.sources.items()):
            groups[source["relation_name"].lower().replace('"', "")].append(source)
        return [tuple(sources) for sources in groups.values()]

    def children(self, sources):
        return {key for source in sources for key in self._children[source["unique_id"]] if key in self.nodes}

    def referring_to(self, sources):
        """The children of a model or snapshot that builds the sources' table."""
        places = {(source["schema"].lower(), source["identifier"].lower()) for source in sources}
        return self.children(
            node for node in self.nodes.values() if (node["schema"].lower(), node["alias"].lower()) in places
        )

    def writing_out(self, sources):
        """The nodes that may name the table where dbt does not see it: in SQL, or in a branch that parsing skips."""
        forms = [rf"""\.["`]?{re.escape(source["identifier"])}\b""" for source in sources]
        forms += [
            rf"""{re.escape(each["source_name"])}['"]\s*,\s*['"]{re.escape(each["name"])}\b""" for each in sources
        ]
        pattern = re.compile("|".join(forms), re.IGNORECASE)
        macros = {key for key, macro in self.macros.items() if pattern.search(macro["macro_sql"])}
        return {key for key, node in self.nodes.items() if pattern.search(node["raw_code"])} | self.using(macros)

    def using(self, macros):
        return {key for key in self.nodes if macros & self.macros_of(key)} if macros else set()

    def macros_of(self, key):
        found, todo = set(), [key]
        while todo:
            new = self._calls(todo.pop()) - found
            found |= new
            todo += new
        return found

    def files_of(self, key):
        """The node's own file, and those of its macros."""
        return {self.nodes[key]["path"], *(self.macros[each]["path"] for each in self.macros_of(key))}

    def names(self, key, name):
        """Whether the node or one of its macros has that word."""
        texts = [self.nodes[key]["raw_code"], *(self.macros[each]["macro_sql"] for each in self.macros_of(key))]
        return any(map(word(name).search, texts))

    def _direct_calls(self, key):
        """dbt records only the calls that parsing reaches, so the text is searched too."""
        entry = self.nodes.get(key) or self.macros[key]
        called = set(_CALL.findall(entry.get("raw_code") or entry["macro_sql"])) & self._macros_named.keys()
        recorded = {each for each in entry["depends_on"]["macros"] if each in self.macros}
        return recorded.union(*(self._macros_named[name] for name in called))
