import os

import pytest

from tests.support import kafka


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """With none of the developer's own servers and tokens in the environment."""
    for name in [name for name in os.environ if name.startswith(("KAFKA_", "DATAHUB_GMS_", "SCHEMA_REGISTRY_"))]:
        monkeypatch.delenv(name)
    for name in ("GITHUB_TOKEN", "CASCADE_MODE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rig():
    with kafka.start() as started:
        yield started
