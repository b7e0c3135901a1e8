import json

import pytest

from tests.support.company import AMOUNTS_SQL, DOUBTFUL, KNOWN_FILE, RENAMED
from tests.support.loopback import QuietHandler, serving


@pytest.fixture
def proposed(company):
    company.change(RENAMED)
    company.settle()
    return company


@pytest.fixture
def asking(company):
    """Both repositories read `amount`, and questions are pull requests."""
    company.settings["questions"] = "pull_request"
    company.repos["finance"].remote.commit({KNOWN_FILE: AMOUNTS_SQL})
    return company


@pytest.fixture
def asked(asking):
    asking.change(DOUBTFUL)
    asking.settle()
    return asking


@pytest.fixture
def webhook(company):
    class Handler(QuietHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(server.status)
            self.end_headers()

    with serving(Handler) as server:
        server.messages, server.status = [], 200
        company.settings["webhook_url"] = f"{server.url}/secret-path"
        yield server
