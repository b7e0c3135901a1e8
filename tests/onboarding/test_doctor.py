import json
from pathlib import Path

import pytest

from cascade_action.model.urns import DatasetKey
from tests.onboarding.pipelines import ORDERS, cascade, safe, save
from tests.support import gms, kafka, loopback

FILES = {"dbt_project.yml": "name: shop\n", "models/stg_orders.sql": "select 1 as id\n"}
BUILT = ("wh.analytics.stg_orders", "wh.analytics.by_hand")


@pytest.fixture
def server():
    with gms.serve() as stand_in:
        for urn in (ORDERS, *(DatasetKey("snowflake", name, "PROD").urn for name in BUILT)):
            stand_in.put(urn, "status", {"removed": False})
        stand_in.put(DatasetKey("snowflake", BUILT[0], "DEV").urn, "status", {"removed": False})
        yield stand_in


@pytest.fixture
def pipeline(rig, server, github):
    repo = {"name": "shop", "datasets": ["wh.analytics.*"], **github.create_repo("acme/shop", FILES).config()}
    rig.produce(kafka.mcl(ORDERS, "status", {"removed": False}))
    source = rig.source({"max.poll.interval.ms": 900_000})
    return safe(source, mode="apply", repos=[repo]) | {"datahub": server.block}


def config(pipeline):
    return pipeline["action"]["config"]


def doctor(*arguments):
    """Lines of `outcome check: message`."""
    result = cascade("doctor", "--json", *arguments)
    lines = [f"{each['outcome']} {each['check']}: {each['message']}" for each in json.loads(result.stdout)]
    assert result.exit_code == any(line.startswith("failed") for line in lines)
    return lines


def troubles(pipeline, *arguments):
    save(pipeline)
    return [line for line in doctor(*arguments) if line.startswith(("failed", "warning"))]


def test_a_sound_set_up_passes_and_nothing_is_written_anywhere(pipeline, rig, server, github):
    save(pipeline)
    lines = doctor()
    assert {
        "ok delivery: no setting loses events",
        "ok source: the schema registry decodes recent messages",
        "ok catalog: DataHub v1.6.0",
        "ok catalog: watching 3 of 4 datasets; schemas and lineage can be read",
        "ok repo shop: the token may push, and read pull requests",
        "ok mapping: shop: the catalog has 1 of 1 model",
    } <= set(lines)
    assert lines[-1].startswith("ok mapping: 1 of 3 watched datasets map to a file")
    assert [line.split(":")[0] for line in lines if not line.startswith("ok")] == [
        "unknown source",
        "unknown catalog",
        "unknown repo shop",
    ]
    assert (server.count("write"), github.writes, rig.committed("cascade")) == (0, [], {})
    assert "3 unknown" in cascade("doctor").stdout


def test_the_views_that_an_explore_has_count_as_models(pipeline, server, github):
    views = "view: orders {}\nview: users {}\nview: unused {}\n"
    files = {"shop.view.lkml": views, "shop.model.lkml": 'include: "*.view"\nexplore: orders { join: users {} }\n'}
    config(pipeline)["repos"].append({"name": "bi", **github.create_repo("acme/bi", files).config()})
    properties = {"name": "orders", "customProperties": {"looker.file.path": "shop.view.lkml"}}
    server.put(DatasetKey("looker", "bi.view.orders", "PROD").urn, "datasetProperties", properties)

    (trouble,) = troubles(pipeline)

    assert trouble.startswith("warning mapping: bi: the catalog has 1 of 2 models, and not view.users.")


def test_every_unset_variable_of_a_new_pipeline_is_named_at_once():
    cascade("init")
    lines = doctor()
    names = [line.split(": set ")[1].split()[0] for line in lines[:-1]]
    assert names == ["KAFKA_BOOTSTRAP_SERVER", "SCHEMA_REGISTRY_URL", "DATAHUB_GMS_URL"]
    assert lines[-1].startswith("unknown the rest")


def test_one_failure_hides_no_other_and_shows_no_secret(pipeline):
    with loopback.dead_address() as address:
        pipeline["source"]["config"]["connection"]["bootstrap"] = address
        pipeline["datahub"]["token"] = config(pipeline)["repos"][0]["forge"]["token"] = "s3cret"
        config(pipeline)["journal_url"] = f"postgresql://me:s3cret@{address}/cascade"
        found = troubles(pipeline, "--timeout", "0.3")
    mends = ("check `bootstrap`", "check `journal_url`", "give `datahub.token`", "check that the token")
    assert [mend in line for mend, line in zip(mends, found, strict=True)] == [True] * 4
    assert "s3cret" not in str(found)


@pytest.mark.parametrize(("name", "encoding"), [("cascade.yaml", "utf-16"), ("cascade.conf", "utf-8")])
def test_a_file_that_only_cascade_can_read_fails(name, encoding):
    Path("catalog.json").write_text("[]")
    save(safe({"type": "cascade_replay", "config": {"path": name}}, catalog_file="catalog.json"), name, encoding)
    [failure] = [line for line in doctor("-c", name) if line.startswith("failed")]
    assert "`datahub actions`" in failure


@pytest.mark.parametrize(
    ("key", "value", "mend"),
    [("topic_routes", {"mcl": "Elsewhere"}, "topic_routes.mcl"), ("schema_registry_url", None, "schema_registry_url")],
)
def test_a_wrong_topic_or_registry_fails(pipeline, server, key, value, mend):
    source = pipeline["source"]["config"]
    (source if value else source["connection"])[key] = value or server.url
    [failure] = troubles(pipeline)
    assert failure.startswith("failed source")
    assert mend in failure


@pytest.mark.parametrize(("mode", "outcome"), [("apply", "failed"), ("dry_run", "warning")])
def test_what_only_hinders_writing_does_not_fail_a_dry_run(pipeline, server, github, mode, outcome):
    server.version = "v1.3.0"
    config(pipeline)["mode"] = mode
    config(pipeline)["repos"][0]["forge"]["token"] = github.create_token("reader", contents="read")
    assert [line.split(":")[0] for line in troubles(pipeline)] == [f"{outcome} catalog", f"{outcome} repo shop"]


@pytest.mark.parametrize(
    ("change", "trouble"),
    [
        ({"branch": "master"}, "check `branch`"),
        ({"project_dir": "dbt"}, "check `project_dir`"),
        ({"files": {"wh.analytics.by_hand": "by_hand.sql"}}, "the project has no by_hand.sql"),
        ({"datasets": ["analytics.*"]}, "warning mapping: shop: `datasets` matches nothing"),
        ({"reads": ["live.*"]}, "warning mapping: shop: `reads` matches nothing"),
        ({"datasets": ["*.by_hand"]}, "has 0 of 1 model, and not models/stg_orders.sql"),
    ],
)
def test_a_mistake_in_a_repository_is_named(pipeline, change, trouble):
    config(pipeline)["repos"][0] |= change
    assert trouble in troubles(pipeline)[0]


def test_a_repository_without_sql_is_accepted_and_said_to_be_searched_as_text(pipeline, github):
    app = github.create_repo("acme/app", {"Orders.java": "class Orders {}\n"})
    config(pipeline)["repos"] = [{"name": "app", **app.config()}]
    assert troubles(pipeline) == []
    assert "ok repo app: main has no code to repair in `.`, so it is only searched as text" in doctor()


def test_the_formats_are_counted_and_code_outside_the_project_is_pointed_out(pipeline, github):
    dag = {"dags/load.py": 'cursor.execute("select user_id from raw.orders")\n', "jobs/a.sql": "select 1"}
    entry = {"name": "jobs", "project_dir": "jobs", **github.create_repo("acme/jobs", dag).config()}
    config(pipeline)["repos"] = [entry]
    (warning,) = troubles(pipeline)
    assert "code outside `jobs` is only searched as text: dags/load.py" in warning

    config(pipeline)["repos"].append(entry | {"name": "rest", "project_dir": ".", "exclude": ["jobs"]})
    save(pipeline)
    lines = doctor()
    assert {"ok repo jobs: main has 1 SQL file in `jobs`", "ok repo rest: main has 1 Python file in `.`"} <= set(lines)
    assert not [line for line in lines if line.startswith("warning")]


def test_what_cannot_be_tried_without_an_effect_is_left_alone_and_said_so(pipeline, server, tmp_path):
    config(pipeline)["webhook_url"] = f"{server.url}/hook"
    config(pipeline)["repos"][0]["verify_command"] = f"touch {tmp_path}/ran"
    save(pipeline)
    assert [line.split("`")[1] for line in doctor() if line.startswith("unknown pipeline")] == [
        "webhook_url",
        "verify_command",
    ]
    assert (server.count("/hook"), (tmp_path / "ran").exists()) == (0, False)


def test_watching_an_environment_that_has_no_datasets_fails(pipeline):
    config(pipeline)["envs"] = ["PRODUCTION"]
    assert troubles(pipeline) == [
        "failed catalog: none of 4 datasets in DEV and PROD is watched; check `envs` and `ignore`"
    ]


def test_a_file_that_cannot_be_opened_fails_its_step_and_no_other(pipeline):
    Path(".cascade/migration.lock").mkdir(parents=True)
    (trouble,) = troubles(pipeline)
    assert trouble.startswith("failed journal: ")
    assert "Is a directory" in trouble
