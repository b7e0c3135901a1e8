"""Compiles single nodes of a manifest. It runs in dbt's own Python, and answers each line of JSON with one.

Edited files replace the manifest's text in memory, so nothing is parsed again. No connection is ever set up: a node
that queries the warehouse fails. Only `adapter.get_relation` is answered, first with no table and then with one, which
gives both outcomes of `is_incremental()`.
"""

import copy
import json
import os
import sys
from pathlib import Path

from dbt.adapters.factory import get_adapter, register_adapter
from dbt.artifacts.schemas.manifest import WritableManifest
from dbt.cli.flags import Flags
from dbt.cli.types import Command
from dbt.clients.jinja import get_rendered
from dbt.config import RuntimeConfig
from dbt.context.providers import generate_runtime_macro_context, generate_runtime_model_context
from dbt.contracts.graph.manifest import Manifest
from dbt.flags import set_flags
from dbt.mp_context import get_mp_context
from dbt.tracking import do_not_track
from dbt_common.clients.jinja import extract_toplevel_blocks
from dbt_common.context import set_invocation_context
from dbt_common.exceptions import DbtBaseException


class Project:
    def __init__(self, folder, manifest):
        set_invocation_context(os.environ)
        flags = Flags.from_dict(Command.COMPILE, {"project_dir": folder})
        set_flags(flags)
        do_not_track()  # also sets `run_started_at`
        self.config = RuntimeConfig.from_args(flags)
        register_adapter(self.config, get_mp_context())
        self.manifest = Manifest.from_writable_manifest(WritableManifest.from_dict(json.loads(manifest.read_bytes())))
        self.manifest.build_flat_graph()
        # The packages' macros are in the manifest, but `adapter.dispatch` searches only packages that it finds here.
        packages = self.config.load_dependencies(base_only=True)
        for macro in self.manifest.macros.values():
            packages.setdefault(macro.package_name, self.config)
        self.adapter = get_adapter(self.config)
        self.adapter.set_macro_context_generator(generate_runtime_macro_context)
        self.adapter.set_macro_resolver(self.manifest)

    def compile(self, node, code, macros):
        """The node's SQL in each branch. `code`, if given, and `macros` are the new texts of their files."""
        node, originals = copy.copy(self.manifest.nodes[node]), {key: self.manifest.macros[key] for key in macros}
        try:
            for key, macro in originals.items():
                self.manifest.macros[key] = copy.copy(macro)
                self.manifest.macros[key].macro_sql = _block(macros[key], macro.name).full_block
            self._forget_macros(macros)
            if code is not None:
                node.raw_code = _block(code, node.name).contents if node.resource_type == "snapshot" else code
            first, has_asked = self._render(node, has_tables=False)
            return {"branches": [first, self._render(node, has_tables=True)[0]] if has_asked else [first]}
        except (DbtBaseException, RuntimeError) as error:
            return {"error": " ".join(str(error).split())[:300]}
        finally:
            self.manifest.macros.update(originals)
            self._forget_macros(macros)

    def _forget_macros(self, macros):
        if macros:
            self.manifest._macros_by_name = self.manifest._macros_by_package = None

    def _render(self, node, has_tables):
        asked = []

        def get_relation(database, schema, identifier):
            asked.append(identifier)
            return self.adapter.Relation.create(database, schema, identifier, type="table") if has_tables else None

        self.adapter.get_relation = get_relation
        context = generate_runtime_model_context(node, self.config, self.manifest)
        return get_rendered(node.raw_code, context, node), bool(asked)


def _block(text, name):
    blocks = extract_toplevel_blocks(text, {"macro", "test", "snapshot"}, collect_raw_data=False)
    for block in blocks:
        if name == ("test_" if block.block_type_name == "test" else "") + block.block_name:
            return block
    raise RuntimeError(f"{name} is no longer defined")


if __name__ == "__main__":
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # dbt logs to standard output
    project = Project(sys.argv[1], Path(sys.argv[2]))
    for line in sys.stdin:
        print(json.dumps(project.compile(**json.loads(line))), file=answers, flush=True)
