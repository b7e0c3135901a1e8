"""`cascade check` and `cascade doctor` on GitLab and Gitea. Their details are tested on GitHub, in tests/check."""

import json
from importlib import import_module

import pytest

from cascade_action.model.comment import Thread
from tests.check.conftest import Shop
from tests.forge.helpers import WORDING, connect
from tests.forge.rigs.rig import ADA
from tests.onboarding.pipelines import cascade, safe, save
from tests.support.remotes import git, write_files

RENAME = {"models/stg_orders.sql": ("user_id,", "user_id as buyer_id,")}


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.config["mode"] = "apply"
    return shop


@pytest.fixture(params=["gitea", "gitlab"])
def rig(request, tmp_path):
    yield from import_module(f"tests.forge.rigs.{request.param}").rig(request, tmp_path)


def push_the_shop_and_a_change(shop, config, edits=RENAME):
    url = config["url"].replace("://", f"://oauth2:{config['forge']['token']}@")
    git(shop.folder, "clone", "-q", "--template=", url, clone := shop.folder / "analytics")
    write_files(clone, dict.fromkeys(git(clone, "ls-files").split()))
    base, head = shop.commit(shop.files), shop.commit(shop.edited(edits))
    git(clone, "push", "-q", "origin", f"{base}:refs/heads/main", f"{head}:refs/heads/change")
    return head


def test_a_check_is_shown_and_its_repair_stacked_and_doctor_finds_no_fault(shop, rig):
    shop.analytics |= rig.config
    head = push_the_shop_and_a_change(shop, rig.config)
    forge = connect(shop.folder / "person", rig.config)[1]
    pull = forge.ensure_open("change", "main", WORDING)

    for _ in range(2):
        writes = len(rig.writes)
        assert shop.json("--name", "analytics", "--pr", pull.number, "--stack")["head"] == head
    assert (rig.verdicts(head), len(rig.writes)) == ({"cascade/analytics": False}, writes)
    stacked = forge.find("cascade/repair-1")
    (comment,), shown = rig.read(Thread(pull.number)).comments, rig.read(Thread(stacked.number))
    assert (stacked.base, shown.labels, stacked.url in comment) == ("change", {"cascade"}, True)
    assert f"]({pull.url}) would break" in shown.body  # on GitLab, `#1` would be an issue

    shop.config["repos"] = [shop.analytics]
    path = save(safe({"type": "cascade_replay"}, **shop.config), shop.folder / "doctor.yaml")
    findings = json.loads(cascade("doctor", "--json", "-c", path).stdout)
    assert [each["outcome"] for each in findings if each["check"] == "repo analytics"] == ["ok", "ok", "unknown"]
    assert len(rig.writes) == writes


def test_a_comment_accepts_other_values(shop, rig):
    shop.analytics |= rig.config
    head = push_the_shop_and_a_change(shop, rig.config, {"models/revenue.sql": ("sum(", "max(")})
    number = connect(shop.folder / "person", rig.config)[1].ensure_open("change", "main", WORDING).number
    assert shop.json("--name", "analytics", "--pr", number)["verdict"] == "fail"

    rig.grant(ADA, "write")
    command = rig.comment(Thread(number), "/cascade accept We want the largest sale")
    for _ in range(2):
        assert shop.json("--name", "analytics", "--pr", number)["accepted"][0]["acceptance"]["by"] == ADA
    assert (rig.verdicts(head), len(rig.read(Thread(number)).comments)) == ({"cascade/analytics": True}, 3)

    rig.edit_comment(Thread(number), command, "/cascade accept in someone else's words")
    assert shop.json("--name", "analytics", "--pr", number)["verdict"] == "fail"


def test_a_fork_on_gitlab_gets_the_comment_though_it_can_have_no_status(shop, gitlab):
    project = gitlab.create_repo("acme/data/analytics", shop.files)
    shop.analytics |= project.config()
    project.remote.commit(shop.edited(RENAME), branch="change")
    pull = project.open_pull("change", from_fork=True)
    result = shop.run("check", "--name", "analytics", "--pr", 1, "--stack")
    assert (result.exit_code, "takes no status" in result.stderr) == (1, True)
    assert ("## Cascade: fail" in pull.comments[0], project.remote.branches()) == (True, {})

    shop.config["mode"] = "dry_run"
    assert shop.json("--name", "analytics", "--pr", 1)["head"] == pull.head
