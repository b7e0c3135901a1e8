"""An application's repository beside the company's two, and pull requests that people merge in any of them."""

from tests.support.company import BEFORE, ORDERS, lineage_aspect
from tests.support.remotes import git

APP = "urn:li:dataset:(urn:li:dataPlatform:mysql,shop.orders,PROD)"


def add_application(company, **settings):
    company.repos["app"] = repo = company.github.create_repo("acme/app", {"README.md": "The shop.\n"})
    company.settings["repos"].append({"name": "app", "dialect": "postgres", **repo.config(), **settings})
    return repo


def load_orders_from_application(company):
    company.add_dataset(APP, BEFORE)
    company.datahub.put(ORDERS, "upstreamLineage", lineage_aspect(ORDERS, APP, ""))
    company.settings["repos"][-1] |= {"dialect": "mysql"}


def open_pull(repo, *commits):
    """With one commit for each set of files."""
    branch = f"change-{len(repo.pulls)}"
    for files in commits:
        repo.remote.commit(files, branch)
    return repo.open_pull(branch)


def merge(repo, pull, how="merge"):
    """As GitHub's three buttons do it, with its messages. Returns the new head of main."""
    subjects = {
        "merge": f"Merge pull request #{pull.number} from acme/{pull.branch}",
        "squash": f"Edit (#{pull.number})",
    }
    with repo.remote.editing(message=subjects.get(how, "Go on")) as folder:
        if how == "rebase":
            git(folder, "cherry-pick", f"main..origin/{pull.branch}")
        else:
            git(
                folder,
                "merge",
                "-q",
                "--no-commit",
                "--squash" if how == "squash" else "--no-ff",
                f"origin/{pull.branch}",
            )
    pull.state = "merged"
    return repo.remote.head()
