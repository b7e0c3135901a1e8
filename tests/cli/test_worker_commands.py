"""The commands that run the worker or read its journal, as a user calls them."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from cascade_action.cli import main
from tests.support.company import (
    BEFORE,
    BRIDGED_SQL,
    ORDERS,
    RENAMED,
    STAGING_FILE,
    USERS,
    USERS_RENAMED,
    envelope,
    schema_aspect,
)


@pytest.fixture
def cascade(company):
    def run(*arguments, exits=0):
        result = CliRunner().invoke(main, [*map(str, arguments), "-c", company.pipeline_file()], catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result

    return run


def record(company, *lines):
    path = company.folder / "events.jsonl"
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(envelope(line))}\n" for line in lines))
    return path


def event(company, columns, urn=ORDERS):
    return company.ingest(urn, "schemaMetadata", schema_aspect(columns))


def test_replay_then_status(company, cascade):
    assert "proposed" in cascade("replay", record(company, event(company, RENAMED))).stdout
    (incident,) = json.loads(cascade("status", "--json").stdout)
    assert [(each["kind"], each["column"], each["to"], each["certain"]) for each in incident["changes"]] == [
        ("rename", "user_id", "customer_id", True)
    ]
    assert [(each["repo"], each["state"]) for each in incident["pull_requests"]] == [
        ("analytics", "open"),
        ("finance", "open"),
    ]
    assert company.proposed("analytics", STAGING_FILE) == BRIDGED_SQL


@pytest.mark.parametrize(("seconds", "pulls"), [(30, 1), (3600, 2)])
def test_replay_settles_by_the_events_own_times(company, cascade, seconds, pulls):
    first, second = event(company, RENAMED), event(company, USERS_RENAMED, USERS)
    cascade("replay", record(company, first, replace(second, time=first.time + seconds * 1000)))
    assert len(company.pulls("analytics")) == pulls


def test_bad_lines_are_named_and_kept_and_block_nothing(company, cascade):
    good = event(company, RENAMED)
    events = record(company, "{half", '{"event_type": "Other", "event": {}}', replace(good, aspect="[]"), good)
    complaints = cascade("replay", events).stderr
    assert [f"events.jsonl:{line}:" in complaints for line in (1, 2, 3, 4)] == [True, True, True, False]
    assert (len(company.journal.rejects()), company.states()) == (3, ["proposed"])
    assert "Unreadable events kept: 3" in cascade("status").stdout


def test_replay_and_sync_end_while_something_is_blocked(company, cascade):
    company.settings["repos"][0] |= {"url": str(company.folder / "missing.git"), "forge": {"type": "local"}}
    cascade("replay", record(company, event(company, RENAMED)))
    assert "blocked" in cascade("sync").stdout
    assert len(company.pulls("finance")) == 1


def test_a_dry_run_points_to_its_plans_only_if_it_has_some(company, cascade):
    company.settings["mode"] = "dry_run"
    assert "It has planned no write." in cascade("sync").stdout
    assert "What it would have written is in" in cascade("replay", record(company, event(company, RENAMED))).stdout


def test_decide_then_sync_then_undo(company, cascade):
    cascade("replay", record(company, event(company, BEFORE.replace("amount", "shipping_fee"))))
    prefix = company.incident().id[:4]
    cascade("decide", prefix, "--rename", "amount=shipping_fee")
    cascade("sync")
    assert "shipping_fee as amount" in company.proposed("analytics", STAGING_FILE)

    assert "cancelled" in cascade("undo", prefix).stdout
    assert (company.branches(), company.datahub.tags(ORDERS)) == ([], {"PII"})
    assert "nothing to decide" in cascade("decide", prefix, "--retry", exits=1).stderr


@pytest.mark.parametrize(
    ("arguments", "exits", "message"),
    [
        (("decide", "ab"), 2, "give --rename, --drop or --derive"),
        (("decide", "ab", "--retry", "--dismiss"), 2, "give --rename, --drop or --derive"),
        (("decide", "ab", "--rename", "a"), 2, "OLD=NEW"),
        (("decide", "ab", "--retry"), 1, "no incident has the id"),
        (("replay", "missing.jsonl"), 1, "missing.jsonl is not a file"),
        (("export",), 1, "`export` is for `catalog_file`"),
    ],
)
def test_a_mistake_gets_a_message(cascade, arguments, exits, message):
    assert message in cascade(*arguments, exits=exits).stderr


def test_two_catalogs_are_refused(company, cascade):
    company.settings["catalog_file"] = "catalog.json"
    assert "remove one" in cascade("sync", exits=1).stderr


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from cascade_action.cli import main; main(['--help'], standalone_mode=False);"
        "sys.exit(' '.join({'datahub', 'sqlalchemy', 'duckdb', 'github', 'sqlglot'} & sys.modules.keys()) or None)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
