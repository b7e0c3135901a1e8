"""An analysis is made again when something that it was made from has changed, and only then."""

from prometheus_client import REGISTRY

from tests.support.company import RENAMED, SPEND, USERS, USERS_RENAMED, dataset, schema_aspect


def work_of_a_sync(company, **settings):
    """The repairs and the walks that a new process makes."""

    def counts():
        return [REGISTRY.get_sample_value(f"cascade_{name}_total") for name in ("repairs", "walks")]

    before = counts()
    company.restart(**settings)
    company.sync()
    return tuple(now - was for now, was in zip(counts(), before, strict=True))


def test_each_part_of_the_key_counts(proposed):
    company, writes = proposed, len(proposed.github.writes)
    assert work_of_a_sync(company) == (0, 0)
    assert len(company.github.writes) == writes

    company.add_dataset(dataset("raw.unrelated"), "id")
    assert work_of_a_sync(company) == (0, 0)

    company.add_dataset(report := dataset("bi.report"), "user_id:int", SPEND, "user_id")
    assert work_of_a_sync(company) == (0, 1)
    assert report in [asset.urn for asset in company.incident().impact.assets]

    company.repos["finance"].remote.commit({"models/late.sql": "select user_id from wh.raw.orders\n"})
    assert work_of_a_sync(company) == (1, 1)
    assert "customer_id" in company.proposed("finance", "models/late.sql")

    assert work_of_a_sync(company, max_depth=5) == (2, 1)


def test_a_repair_is_made_again_when_a_table_that_it_looked_up_changes(company):
    joined = "select user_id, email from wh.raw.orders join wh.raw.users on id = order_id\n"
    company.repos["finance"].remote.commit({"models/joined.sql": joined})
    company.change(RENAMED)
    company.settle()
    assert "select customer_id as user_id" in company.proposed("finance", "models/joined.sql")
    company.datahub.put(USERS, "schemaMetadata", schema_aspect("id:int email customer_id:int"))
    assert work_of_a_sync(company) == (1, 1)
    assert "select orders.customer_id as user_id" in company.proposed("finance", "models/joined.sql")


def test_several_pull_requests_in_one_repository_need_no_repair_either(proposed):
    proposed.change(USERS_RENAMED, USERS)
    proposed.settle()
    assert len(proposed.pulls("analytics")) == 2
    proposed.sync()
    assert work_of_a_sync(proposed) == (0, 0)
