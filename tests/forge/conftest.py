import pytest

from cascade_action.git.checkout import Checkout
from tests.support.gitea import running_gitea
from tests.support.remotes import Remote

FILES = {"README.md": "Analytics\n", "dbt/models/orders.sql": "select user_id from orders\n"}


@pytest.fixture
def remote(tmp_path):
    return Remote.create(tmp_path / "analytics.git", FILES)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state/checkout.git"


@pytest.fixture
def checkout(folder, remote):
    return Checkout(folder, remote.url)


@pytest.fixture
def repo(github):
    return github.create_repo("Acme/DBT", FILES)


@pytest.fixture(scope="session")
def gitea():
    with running_gitea(page_size=2) as server:  # so that every list has pages
        yield server
