"""Times a cold `cascade replay`, from the event to the pushed repair, on a generated dbt project.

    python -m tests.benchmarks.latency --dbt PATH/TO/dbt    # beside `dbt parse` of the same project; needs dbt-duckdb
    python -m tests.benchmarks.latency --models 20000
    python -m tests.benchmarks.latency --command PATH/TO/cascade    # another release

The models stand in chains of ten. A tenth of the chains start at the table that changes, and the others at tables with
the same column names. No two chains have the same SQL, so none profits from what was parsed or run for another.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cascade_action.catalog.metadata_file import as_proposal
from cascade_action.model.event import Event
from tests.support.company import BEFORE, ORDERS, RENAMED, START, dataset, envelope, lineage_aspect, schema_aspect
from tests.support.remotes import Remote

CHAIN = 10
COLUMNS = "order_id user_id status coupon amount"
MODEL = """{{ config(materialized='table') }}

with source as (
    select * from RELATION
),

ranked as (
    select
        order_id,
        user_id,
        lower(trim(status)) as status,
        nullif(coupon, '') as coupon,
        amount,
        row_number() over (partition by order_id order by amount desc) as position
    from source
    where user_id is not null
    {% if var('paid_only', false) %} and status = 'paid' {% endif %}
)

select order_id, user_id, status, coupon, amount from ranked where position <= CHAIN
"""


def lay_out(folder, models):
    tables = ["orders" if chain % 10 == 0 else f"t{chain}" for chain in range(models // CHAIN)]
    source = {
        "name": "shop",
        "database": "wh",
        "schema": "raw",
        "tables": [{"name": name} for name in sorted(set(tables))],
    }
    files = {
        "dbt_project.yml": "name: analytics\nversion: '1.0'\nprofile: analytics\n",
        "profiles.yml": "analytics: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}\n",
        "models/sources.yml": json.dumps({"version": 2, "sources": [source]}, indent=1),
    }
    catalog = [as_proposal(dataset(f"raw.{table}"), "schemaMetadata", schema_aspect(BEFORE)) for table in set(tables)]
    for chain, table in enumerate(tables):
        upstream, relation = dataset(f"raw.{table}"), f"{{{{ source('shop', '{table}') }}}}"
        for name in (f"m{chain}_{step}" for step in range(CHAIN)):
            urn = dataset(f"analytics.{name}")
            files[f"models/{name}.sql"] = MODEL.replace("RELATION", relation).replace("CHAIN", str(chain + 1))
            catalog.append(as_proposal(urn, "schemaMetadata", schema_aspect(BEFORE)))
            catalog.append(as_proposal(urn, "upstreamLineage", lineage_aspect(urn, upstream, COLUMNS)))
            upstream, relation = urn, f"{{{{ ref('{name}') }}}}"
    remote = Remote.create(folder / "analytics.git", files)
    after, before = (json.dumps(schema_aspect(columns)) for columns in (RENAMED, BEFORE))
    repos = [{"name": "analytics", "url": remote.url, "datasets": ["wh.analytics.*"]}]
    action = {"type": "cascade", "config": {"mode": "apply", "catalog_file": "catalog.json", "repos": repos}}
    event = envelope(Event(ORDERS, "schemaMetadata", "UPSERT", START, after, before))
    for name, content in {"catalog.json": catalog, "cascade.yaml": {"action": action}, "events.jsonl": event}.items():
        (folder / name).write_text(json.dumps(content))
    return remote


def run(command, folder):
    """Its seconds, and its peak memory in megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, env=os.environ | {"DO_NOT_TRACK": "1"})
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss // 1024


def measure(command, models, dbt):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        remote = lay_out(folder, models)
        seconds, memory = run([command, "replay", "events.jsonl"], folder)
        (branch,) = remote.branches()
        assert len(remote.changed(branch)) == models // CHAIN // 10
        print(f"cascade replay: {seconds:.1f} s, {memory} MB")
        if not dbt:
            return seconds
        parse, _ = run([dbt, "--quiet", "parse", "--no-partial-parse"], remote.clone(folder / "project"))
        print(f"dbt parse: {parse:.1f} s")
        return seconds / parse


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--dbt")
    parser.add_argument("--command", default=Path(sys.executable).with_name("cascade"))
    options = parser.parse_args()
    median = statistics.median(measure(options.command, options.models, options.dbt) for _ in range(options.runs))
    print(f"median {'ratio' if options.dbt else 'seconds'} {median:.2f}")


if __name__ == "__main__":
    main()
