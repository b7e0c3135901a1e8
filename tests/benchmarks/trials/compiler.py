"""dbt's compiler, as one process that serves all trials of a project."""

import json
import os
import subprocess
from contextlib import contextmanager
from functools import cache
from pathlib import Path


class NotCompiled(Exception):
    pass


class Compiler:
    def __init__(self, process, manifest):
        self._process, self._manifest = process, manifest
        self._answer = cache(self._ask)

    def branches(self, key, edited):
        """A node's SQL in its first build and, if it asks for tables, in a later one. `edited` maps paths to texts."""
        macros = {each: self._manifest.macros[each]["path"] for each in sorted(self._manifest.macros_of(key))}
        texts = {each: edited[path] for each, path in macros.items() if path in edited}
        return self._compile(key, edited.get(self._manifest.nodes[key]["path"]), texts)

    def relation(self, source):
        """What `source()` gives, which a project's own macro may have changed."""
        model = next(key for key in self._manifest.nodes if key.startswith("model."))
        return self._compile(model, f"{{{{ source({source['source_name']!r}, {source['name']!r}) }}}}", {})[0]

    def _compile(self, key, code, macros):
        answer = self._answer(json.dumps({"node": key, "code": code, "macros": macros}))
        if "error" in answer:
            raise NotCompiled(f"dbt does not compile it: {answer['error']}")
        return answer["branches"]

    def _ask(self, request):
        print(request, file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise RuntimeError("dbt's process ended; see its log")
        return json.loads(line)


@contextmanager
def started(python, project, manifest_path, manifest, log):
    # -I keeps this folder and PYTHONPATH from shadowing dbt's imports.
    command = [python, "-I", Path(__file__).with_name("dbt_process.py"), project, manifest_path]
    quiet, pipe = os.environ | {"DO_NOT_TRACK": "1"}, subprocess.PIPE
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, text=True, env=quiet) as process,
    ):
        yield Compiler(process, manifest)
