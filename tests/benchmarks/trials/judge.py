"""Puts each edited file, and each node that may read the changed table, before the witnesses."""

from collections import Counter
from itertools import zip_longest

from tests.benchmarks.trials import sql_witness, yaml_witness
from tests.benchmarks.trials.compiler import NotCompiled
from tests.benchmarks.trials.query import NotParsed, Query
from tests.benchmarks.trials.terms import Fault, Finding, word


class Judge:
    """Judges one patch. `edited` maps paths to their new texts, and `reported` has the paths left to a person."""

    def __init__(self, project, rename, edited, reported):
        self._project, self._manifest = project, project.manifest
        self._rename, self._edited, self._reported = rename, edited, reported
        self._children = self._manifest.children(rename.sources) | self._manifest.referring_to(rename.sources)
        self._readers = self._children | self._manifest.writing_out(rename.sources)
        self.checked = Counter()

    def findings(self):
        manifest, edited = self._manifest, self._edited
        nodes = {key for key, node in manifest.nodes.items() if node["path"] in edited}
        macros = {key for key, macro in manifest.macros.items() if macro["path"] in edited}
        touched = nodes | manifest.using(macros)
        found = [each for key in sorted(self._readers | touched) for each in self._of_node(key, key in touched)]

        read_through = set().union(*map(manifest.files_of, self._readers))
        code = {manifest.nodes[key]["path"] for key in nodes} | {manifest.macros[key]["path"] for key in macros}
        for path in sorted(code - read_through):
            found.append(Finding(Fault.WRONG, path, "it is edited, but is no reader of the table, nor a macro of one"))
        declaring = {source["path"] for source in self._rename.sources}
        for path in sorted(declaring | (edited.keys() & manifest.yaml_paths)):
            found += self._of_yaml(path)
        for path in sorted(edited.keys() - code - manifest.yaml_paths):
            found.append(Finding(Fault.UNJUDGED, path, "it is edited, and no witness knows its kind"))
        return list(dict.fromkeys(found))

    def _of_yaml(self, path):
        before = (self._project.folder / path).read_bytes().decode()
        self.checked["YAML files"] += 1
        for fault, reason in yaml_witness.faults(before, self._edited.get(path, before), self._rename):
            if fault is Fault.WRONG or path not in self._reported:
                yield Finding(fault, path, reason)

    def _of_node(self, key, is_touched):
        path = self._manifest.nodes[key]["path"]
        is_reported = not self._reported.isdisjoint(self._manifest.files_of(key))
        if is_reported and not is_touched:
            return []
        try:
            faults = list(self._compared(key, is_reported))
        except (NotCompiled, NotParsed) as error:
            self.checked["models that cannot be read"] += 1
            matters = is_touched or key in self._children or self._manifest.names(key, self._rename.old)
            faults = [(Fault.UNJUDGED, f"{'edited' if is_touched else 'not edited'}, and {error}")] if matters else []
        return [Finding(fault, path, reason) for fault, reason in faults]

    def _compared(self, key, is_reported):
        node, compiler = self._manifest.nodes[key], self._project.compiler
        if node["language"] != "sql":
            raise NotCompiled(f"it is written in {node['language']}")
        before = compiler.branches(key, {})
        try:
            after = compiler.branches(key, self._edited)
        except NotCompiled as error:
            yield Fault.WRONG, str(error)
            return
        if node["path"] in self._edited and after == before:
            yield Fault.UNJUDGED, "its edit is in a setting, or in a branch that was not compiled"
        for was, now in dict.fromkeys(zip_longest(before, after, fillvalue="")):
            yield from self._of_branch(was, now, is_reported)
        self.checked["edited models" if after != before else "other models"] += 1

    def _of_branch(self, was, now, is_reported):
        rename, dialect = self._rename, self._project.dialect
        is_changed = was.split() != now.split()
        if not is_changed and not (word(rename.table.name).search(was) and ("*" in was or rename.old in was.lower())):
            return
        before = Query(was, dialect, rename.table)
        try:
            after = Query(now, dialect, rename.table) if is_changed else before
        except NotParsed as error:
            yield Fault.WRONG, str(error)
            return
        if is_changed and not before.has_table():
            if before.tree != after.tree:
                yield Fault.WRONG, "its SQL changes, but does not read the table"
            return
        yield from ((Fault.WRONG, reason) for reason in sql_witness.damage(before, after, rename))
        if not is_reported:
            fault = Fault.WRONG if is_changed else Fault.MISSED
            yield from ((fault, reason) for reason in sql_witness.breakage(before, after, rename))
        if is_changed and not sql_witness.is_only_renamed(before, after, rename):
            yield Fault.UNJUDGED, "its SQL differs by more than the name"
