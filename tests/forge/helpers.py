from cascade_action.config.settings import Mode, RepoConfig
from cascade_action.forge.factory import open_forge
from cascade_action.model.pull_request import Wording

BRANCH = "cascade/analytics/orders"
MODEL = "dbt/models/orders.sql"
WORDING = Wording("Bridge user_id", "`user_id` became `customer_id`.")


def connect(state_dir, config, mode=Mode.APPLY, name="analytics", **forge):
    """The checkout and forge for a repository's `url` and `forge`, with `forge` keys overridden."""
    overrides = {"forge": config["forge"] | forge} if forge else {}
    return open_forge(RepoConfig(name=name, **config | overrides), state_dir, mode)


def repair(checkout, column="customer_id"):
    sql = f"select {column} as user_id from orders\n"
    return checkout.commit(checkout.refresh("main"), {MODEL: sql.encode()}, "Bridge user_id", 1_790_000_000_000)


def propose(checkout, forge, wording=WORDING, branch=BRANCH):
    forge.push(branch, repair(checkout), None)
    return forge.ensure_open(branch, "main", wording)
