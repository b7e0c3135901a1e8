"""The GitHub forge against a real forge that someone else wrote."""

from cascade_action.model.pull_request import PullState, Wording
from tests.forge.helpers import BRANCH, MODEL, WORDING, connect, propose, repair
from tests.support.gitea import running_gitea


def test_push_open_find_edit_close_and_merge(tmp_path):
    with running_gitea() as gitea:
        bot = gitea.create_user("bot")
        name = gitea.create_repo(bot, "Warehouse")
        settings = {"type": "github", "repository": name.lower(), "token": bot.token, "api_url": gitea.api_url}
        config = {"url": f"{gitea.url}/{name}.git", "forge": settings}
        checkout, forge = connect(tmp_path / "first", config)
        assert forge.probe() == []

        other = propose(checkout, forge, branch="cascade/other")
        pull = propose(checkout, forge)
        assert (pull.state, pull.number, pull.head) == (PullState.OPEN, 2, repair(checkout))

        checkout, forge = connect(tmp_path / "second", config)
        assert forge.find(BRANCH) == forge.ensure_open(BRANCH, "main", WORDING) == pull
        assert forge.ensure_open(BRANCH, "main", Wording("Bridge again", "Newer.")) == pull
        for body in ("Fails.", "Passes."):
            forge.ensure_comment(pull, "check", body)
        forge.ensure_status(pull.head, "pass", "Passes.", "")
        assert gitea.get(bot, f"/repos/{name}/pulls/2")["title"] == "Bridge again"
        assert [c["body"].split()[-1] for c in gitea.get(bot, f"/repos/{name}/issues/2/comments")] == ["Passes."]

        forge.ensure_closed(other)
        forge.delete(other.branch, other.head)
        gitea.merge(bot, name, pull.number)
        assert (forge.find(other.branch).state, forge.find(BRANCH).state) == (PullState.CLOSED, PullState.MERGED)
        assert b"customer_id" in checkout.files(checkout.refresh("main"))[MODEL]
        assert forge.heads() == {}
