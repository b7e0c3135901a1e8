import gc
import os

import pytest
from hypothesis import settings

os.environ["DATAHUB_TELEMETRY_ENABLED"] = "false"
os.environ["DO_NOT_TRACK"] = "1"
os.environ["no_proxy"] = "127.0.0.1,localhost"  # no proxy reaches loopback, and the search for one is slow
gc.set_threshold(100_000)  # near what the daemon sets

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import running_postgres

    with running_postgres() as server:
        yield server


@pytest.fixture
def company(tmp_path):
    from tests.support.company import running_company

    with running_company(tmp_path) as company:
        yield company


@pytest.fixture
def github(tmp_path):
    from tests.support.github import running_github

    with running_github(tmp_path) as server:
        yield server


@pytest.fixture
def gitlab(tmp_path):
    from tests.support.gitlab import running_gitlab

    with running_gitlab(tmp_path) as server:
        yield server
