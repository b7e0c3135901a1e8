"""Many repositories may each have a model of the same name."""

from contextlib import closing

from cascade_action.catalog.gms import connect
from cascade_action.impact import dataset_of
from tests.support import gms
from tests.support.shop import RAW, schema_aspect, table


def test_only_the_dataset_that_the_repository_claims_is_read(shop):
    shop.repo("analytics", stg=f"select id from {RAW}")
    (repository,) = shop.repositories(shop.catalog())
    with gms.serve() as server, closing(connect(server.block)) as catalog:
        for name in ("analytics", *(f"team{number}" for number in range(300))):
            server.put(table(f"{name}.stg"), "schemaMetadata", schema_aspect("id"))
        assert dataset_of(catalog, repository, "models/stg.sql", ["PROD"]) == table("analytics.stg")
        assert server.count("batchGet") == 1  # all of them would take two
