import json

from click.testing import CliRunner

from cascade_action.cli import main


def test_the_demo_goes_from_the_event_to_the_merge(tmp_path):
    result = CliRunner().invoke(main, ["demo", "--dir", str(tmp_path / "kept")], catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    rest = result.stdout
    for part in (
        "DEMO DATA",
        "churn-endpoint",
        "+    customer_id as user_id,",
        "+    on customers.id = orders.customer_id",
        '+LARGE_ORDERS = "select order_id, customer_id as user_id',
        "+    sql: ${TABLE}.customer_id ;;",
        "[proposed]",
        "VERIFIED",
        "cascade:breaking-pending",
        "[resolved]",
        "agrees with the journal",
        "cascade:migrated",
    ):
        _, found, rest = rest.partition(part)
        assert found, part
    status = CliRunner().invoke(main, ["status", "--json", "-c", str(tmp_path / "kept" / "cascade.yaml")])
    assert sorted(incident["state"] for incident in json.loads(status.stdout)) == ["harmless", "resolved"]
