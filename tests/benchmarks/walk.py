"""Counts the requests of one impact walk over the stand-in server: python -m tests.benchmarks.walk"""

import argparse
import time
from contextlib import closing

from cascade_action.catalog.gms import connect
from cascade_action.impact import Limits, assess
from cascade_action.model.change import Change, Kind, TableChange
from tests.support import gms
from tests.support.shop import ORDERS, flows, table


def add_levels(server, assets, depth):
    """Each dataset takes the column from two datasets of the level above."""
    above = [ORDERS]
    for level in range(depth):
        urns = [table(f"level{level}.t{number}") for number in range(assets // depth)]
        for number, urn in enumerate(urns):
            parents = {above[number % len(above)], above[(number + 1) % len(above)]}
            lineage = {
                "upstreams": [{"dataset": parent, "type": "TRANSFORMED"} for parent in parents],
                "fineGrainedLineages": [flow for parent in parents for flow in flows(parent, urn, "user_id")],
            }
            server.put(urn, "upstreamLineage", lineage)
        above = urns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, default=10_000)
    parser.add_argument("--depth", type=int, default=10)
    options = parser.parse_args()
    change = TableChange("wh.raw.orders", (Change(Kind.DROP, "user_id"),))
    with gms.serve() as server, closing(connect(server.block)) as catalog:
        add_levels(server, options.assets, options.depth)
        started = time.perf_counter()
        impact = assess(catalog, ORDERS, change, [], Limits())
        seconds = time.perf_counter() - started
        print(
            f"{len(impact.assets):,} assets, {len(impact.gaps)} gaps, {seconds:.1f} s, {server.count()} requests: "
            f"{server.count('scroll')} scrolls and {server.count('batchGet')} batch reads"
        )


if __name__ == "__main__":
    main()
