"""A copy of a dbt-duckdb project, and what its models held before any change. Nothing here imports Cascade."""

import json
import os
import shutil
import subprocess
import sys

from tests.benchmarks.built.database import opened


class BuiltProject:
    def __init__(self, source, database, dbt, scratch):
        # Every trial has the same path, so that dbt parses only what changed.
        self.folder, self._saved, self._dbt = scratch / "project", scratch / "saved", dbt
        self.database, self._state = self.folder / database, (self._saved / database).parent / "target"
        shutil.copytree(source, self.folder, symlinks=True)
        self._build_unchanged()
        manifest = json.loads((self.database.parent / "target/manifest.json").read_bytes())
        self._nodes, self._children = manifest["nodes"] | manifest["sources"], manifest["child_map"]
        models = [key for key in self._nodes if key.startswith("model.")]
        read = {parent for key in models for parent in self._nodes[key]["depends_on"]["nodes"]}
        self._models, self._inner = self._tables(models), self._tables(read.intersection(models))
        self._inputs = self._tables(key for key in read if key.startswith(("source.", "seed.")))
        first = self._column_digests()
        self._build_unchanged()
        self.unstable = sorted(key for key, digest in self._column_digests().items() if digest != first[key])
        with opened(self.database) as built:
            self._columns = built.columns()
            self._rows = {model: built.row_digest(model, self._stable(model)) for model in self._built_models()}
        shutil.copytree(self.folder, self._saved, symlinks=True)

    def filled_columns(self):
        """The columns of sources and seeds that hold a value, in tables that a model reads."""
        with opened(self.database) as built:
            listed = ((table, column) for table in self._inputs for column in self._columns.get(table, ()))
            return [each for each in listed if built.is_filled(*each)]

    def start_with_rename(self, table, old, new):
        """Takes back the last trial and renames the column. Returns every table's columns after the rename."""
        shutil.rmtree(self.folder)
        shutil.copytree(self._saved, self.folder, symlinks=True)
        with opened(self.database) as built:
            built.drop(self._tables(self._downstream(table)))  # a stale table would hide a model that fails
            built.rename(table, old, new)
            return self._columns | {table: built.columns()[table]}

    def rebuild(self, table):
        """Builds the models below the table, and those that a patch changed. Returns dbt's complaint, if any."""
        names = [self._nodes[key]["name"] for key in self._downstream(table)]
        return self._build("--state", str(self._state), "--select", *names, "state:modified+")

    def differing(self, old, new):
        """The models with other columns or rows. One that another reads may pass the new name on, as `*` does."""
        with opened(self.database) as built:
            columns = built.columns()

            def is_same(model):
                before, now = list(self._columns[model]), list(columns.get(model, ()))
                if len(before) != len(now):
                    return False
                names = dict(zip(before, now, strict=True))
                renamed = [(was.lower(), name.lower()) for was, name in names.items() if was != name]
                if renamed and not (model in self._inner and renamed == [(old.lower(), new.lower())]):
                    return False
                return built.row_digest(model, [names[each] for each in self._stable(model)]) == self._rows[model]

            return [model for model in self._rows if not is_same(model)]

    def _build(self, *arguments):
        call = [*self._dbt, "--threads", "1", *arguments]
        quiet = os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
        done = subprocess.run(call, cwd=self.database.parent, env=quiet, capture_output=True, text=True, check=False)
        return f"dbt failed:\n{done.stdout}{done.stderr}" if done.returncode else ""

    def _build_unchanged(self):
        if complaint := self._build():
            sys.exit(f"Before any change, {complaint}")

    def _built_models(self):
        return [model for model in self._models if model in self._columns]

    def _column_digests(self):
        with opened(self.database) as built:
            return {
                (model, column): digest
                for model, columns in built.columns().items()
                if model in self._models
                for column, digest in zip(columns, built.column_digests(model), strict=True)
            }

    def _stable(self, model):
        return [column for column in self._columns[model] if (model, column) not in self.unstable]

    def _tables(self, keys):
        relations = (self._nodes[key].get("relation_name") for key in keys)
        return sorted({relation.replace('"', "") for relation in relations if relation})

    def _downstream(self, table):
        todo, seen = [key for key in self._nodes if self._tables([key]) == [table]], set()
        while todo:
            new = set(self._children.get(todo.pop(), ())) - seen
            seen |= new
            todo += new
        return sorted(key for key in seen if key.startswith("model."))
