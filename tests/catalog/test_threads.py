"""Repositories work side by side, and share one catalog."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from cascade_action.catalog.dry_run import DryRunCatalog
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.gms import connect
from cascade_action.catalog.protocol import Upsert
from tests.support import gms
from tests.support.shop import ORDERS, schema_aspect, table

NAMES = [f"raw.t{number}" for number in range(24)]
ALIVE = {"removed": False}


def side_by_side(task):
    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(task, NAMES))


def embedded_in(folder):
    (folder / "catalog.json").write_text("[]")
    return closing(EmbeddedCatalog(folder / "catalog.json", folder))


def test_each_finds_what_it_has_just_written_also_through_another_connection(tmp_path):
    with embedded_in(tmp_path) as writer, embedded_in(tmp_path) as reader:

        def write_and_find(name):
            writer.write([Upsert(table(name), "status", ALIVE)])
            return reader.find_datasets(name)

        assert side_by_side(write_and_find) == [[table(name)] for name in NAMES]
        assert reader.list_entities("dataset") == sorted(map(table, NAMES))


def test_a_dry_run_loses_no_write(tmp_path):
    with embedded_in(tmp_path) as real:
        catalog = DryRunCatalog(real, tmp_path)
        side_by_side(lambda name: catalog.write([Upsert(table(name), "status", ALIVE)]))
        assert len(DryRunCatalog(real, tmp_path).aspects(list(map(table, NAMES)), ["status"])) == len(NAMES)


def test_searches_of_a_server_share_one_listing():
    with gms.serve() as server, closing(connect(server.block)) as catalog:
        server.put(ORDERS, "schemaMetadata", schema_aspect("id"))
        assert side_by_side(lambda _: catalog.find_datasets("orders")) == [[ORDERS]] * len(NAMES)
        assert server.count("list") == 1
