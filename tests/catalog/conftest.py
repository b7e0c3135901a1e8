import json
import os
import uuid
from contextlib import closing

import pytest

from cascade_action.catalog.dry_run import DryRunCatalog
from cascade_action.catalog.embedded import EmbeddedCatalog
from cascade_action.catalog.gms import connect
from cascade_action.catalog.protocol import Upsert
from tests.catalog.company import Company
from tests.support import gms

LIVE_URL = os.environ.get("CASCADE_TEST_GMS_URL")


@pytest.fixture
def company():
    return Company(f"cascade_test_{uuid.uuid4().hex[:8]}" if LIVE_URL else "wh")


@pytest.fixture
def catalog_file(company, tmp_path):
    path = tmp_path / "catalog.json"
    path.write_text(json.dumps(company.proposals()))
    return path


@pytest.fixture
def embedded(catalog_file, tmp_path):
    with closing(EmbeddedCatalog(catalog_file, tmp_path / "state")) as catalog:
        yield catalog


@pytest.fixture
def server(company):
    with gms.serve(company.proposals()) as server:
        yield server


@pytest.fixture
def remote(server):
    """The stand-in's catalog."""
    with closing(connect(server.block)) as catalog:
        yield catalog


@pytest.fixture(params=["embedded", "rehearsal", "v1.6.0", "v1.4.0", *(["live"] if LIVE_URL else [])])
def catalog(request, company, tmp_path):
    """Each implementation, holding the company."""
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
    elif request.param == "rehearsal":
        yield DryRunCatalog(request.getfixturevalue("embedded"), tmp_path / "rehearsal")
    elif request.param == "live":
        with closing(connect({"server": LIVE_URL, "token": os.environ.get("CASCADE_TEST_GMS_TOKEN")})) as catalog:
            catalog.write([Upsert(*aspect) for aspect in company.aspects()])
            yield catalog
    else:
        server = request.getfixturevalue("server")
        server.version, server.page_size = request.param, 2
        yield request.getfixturevalue("remote")
