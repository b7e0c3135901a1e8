"""What a pass asks of the catalog as a company grows. Time is for `tests/benchmarks/growth.py`."""

from cascade_action.catalog.protocol import Upsert
from cascade_action.model.passport import Tag, passport_urn
from tests.support.company import RENAMED, dataset
from tests.support.generated import GeneratedCompany


def test_a_quiet_pass_writes_nothing_and_yet_mends_what_others_altered(tmp_path):
    company = GeneratedCompany(tmp_path)
    company.add_repo("shop", ["orders"])
    with company.running() as cascade:
        cascade.change(["orders"], RENAMED)
        (incident,) = cascade.reconciler.journal.incidents()
    staging, passport = dataset("shop.stg_orders"), passport_urn(incident.id)
    with company.running() as cascade:
        catalog = cascade.catalog
        cascade.sync(hour=1)
        assert catalog.written == 0

        document = catalog.aspects([passport], ["documentInfo"])[passport]["documentInfo"]
        altered = document | {"contents": {"text": "All is well."}}
        catalog.write([Upsert(staging, "globalTags", {"tags": []}), Upsert(passport, "documentInfo", altered)])
        cascade.sync(hour=2)
        found = catalog.aspects([staging, passport], ["globalTags", "documentInfo"])
        assert found[staging]["globalTags"]["tags"] == [{"tag": Tag.IMPACTED.urn}]
        assert found[passport]["documentInfo"]["contents"] == document["contents"]
