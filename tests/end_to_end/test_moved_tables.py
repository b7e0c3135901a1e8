"""A renamed table and then a moved one, on real input. PostgreSQL shows no table id, so Cascade has to ask."""

from cascade_action.model.urns import DatasetKey
from tests.end_to_end.rig import running_rig

PII = "urn:li:tag:PII"
MOVES = (
    ("alter table raw.orders rename to purchases", "raw.orders", "raw.purchases"),
    ("create schema landing; alter table raw.customers set schema landing", "raw.customers", "landing.customers"),
)


def test_each_move_breaks_the_build_and_one_pull_request_repairs_it(tmp_path, postgres):
    with running_rig(tmp_path, postgres.new_database()) as rig:
        assert_builds(rig)
        marts = rig.warehouse.marts()
        assert marts
        rig.ingest()
        rig.start_daemon()

        for ddl, old, new in MOVES:
            rig.datahub.put(urn(rig, old), "globalTags", {"tags": [{"tag": PII}]})
            rig.warehouse.execute(ddl)
            build = rig.dbt_build()
            assert build.returncode == 1, build.stdout
            assert f'relation "{old}" does not exist' in build.stdout
            rig.ingest()
            assert (old, "needs_person") in rig.states()
            assert not rig.datahub.tags(urn(rig, new))

            rig.repository.merge(answered(rig, f"/cascade move {rig.warehouse.database}.{new}"))
            assert_builds(rig)
            assert rig.warehouse.marts() == marts
            rig.daemon.until(lambda: set(rig.passports()) == {("resolved", "VERIFIED")}, "it saw the merge")
            assert rig.datahub.tags(urn(rig, new)) == {"PII"}

        rig.ingest()
        assert rig.states() == [("raw.customers", "resolved"), ("raw.orders", "resolved")]
        assert rig.tagged("cascade:breaking-pending") == rig.tagged("cascade:impacted") == set()
        assert [each["merged"] for each in rig.repository.pull_requests()] == [True, True]


def answered(rig, answer):
    """The pull request that the draft becomes."""
    (draft,) = open_pull_requests(rig)
    assert draft["draft"]
    assert f"\n{answer}\n" in draft["body"]
    rig.repository.comment(draft, answer)
    rig.daemon.until(lambda: ("proposed", "VERIFIED") in rig.passports(), "it took the answer")
    (pull,) = open_pull_requests(rig)
    assert not pull["draft"]
    return pull


def open_pull_requests(rig):
    return [each for each in rig.repository.pull_requests() if each["state"] == "open"]


def assert_builds(rig):
    build = rig.dbt_build()
    assert build.returncode == 0, build.stdout


def urn(rig, table):
    return DatasetKey("postgres", f"{rig.warehouse.database}.{table}", "PROD").urn
