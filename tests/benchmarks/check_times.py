"""Times `cascade check` on edits to the models of a dbt project that have the most below them, beside `dbt parse`.

    python -m tests.benchmarks.check_times cascade.yaml path/to/checkout --dbt DBT/bin/dbt --parse path/to/project

The pipeline file has one repository. `dbt parse` runs in the folder of `--parse`, which needs the project's packages
and a profile, and its manifest says what lies below each model. Time is processor time.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from cascade_action.config.pipeline_file import load
from cascade_action.model.patch import FileEdit
from cascade_action.repair.diffs import unified_diff
from tests.benchmarks.growth import processor_seconds

EDITS = {
    "a new column": "select *, 1 as added from (\n{}\n) as edited\n",
    "one row of 24 lost": "select * from (\n{}\n) as edited limit 23\n",  # within the limit, so it goes further down
    "most rows lost": "select * from (\n{}\n) as edited limit 5\n",
    "every column dropped": "select 1 as added from (\n{}\n) as edited\n",
}


def timed(*command, cwd=None):
    started = processor_seconds()
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    return processor_seconds() - started, result


def highest_models(manifest, count):
    """The path of each, and how many models lie below it."""

    @cache
    def below(key):
        children = [child for child in manifest["child_map"][key] if child.startswith("model.")]
        return frozenset(children).union(*map(below, children))

    models = (node for key, node in manifest["nodes"].items() if key.startswith("model.") and node["language"] == "sql")
    found = [(node["original_file_path"], len(below(node["unique_id"]))) for node in models]
    return sorted(found, key=lambda each: -each[1])[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--dbt", required=True)
    parser.add_argument("--parse", type=Path, required=True)
    parser.add_argument("--models", type=int, default=5)
    options = parser.parse_args()
    parse_seconds, parsed = timed(options.dbt, "parse", "--no-partial-parse", "--no-version-check", cwd=options.parse)
    assert parsed.returncode == 0, parsed.stdout
    print(f"dbt parse: {parse_seconds:.1f} s")
    (repo,) = load(options.config).config.repos
    check = [Path(sys.executable).with_name("cascade"), "check", "-c", options.config, "--repo", options.checkout]
    manifest = json.loads((options.parse / "target" / "manifest.json").read_bytes())
    for model, below in highest_models(manifest, options.models):
        path = Path(repo.project_dir, model)
        before = (options.checkout / path).read_text()
        print(f"{path.stem}, with {below} models below it")
        for name, edit in EDITS.items():
            with tempfile.NamedTemporaryFile("w", suffix=".diff") as diff:
                diff.write(unified_diff([FileEdit(path.as_posix(), before.encode(), edit.format(before).encode())]))
                diff.flush()
                seconds, result = timed(*check, "--name", repo.name, "--diff", diff.name, "--json")
            evidence = json.loads(result.stdout or sys.exit(result.stderr))
            run = len({each["path"] for each in evidence["runs"] if not each["not_run"]})
            figures = f"{seconds:5.1f} s, {seconds / parse_seconds:.2f} of dbt parse"
            print(f"  {name:<22}{figures}; {evidence['verdict']}, {run} models compared", flush=True)


if __name__ == "__main__":
    main()
