"""Stands between Cascade and a real server on loopback, to record its requests and to fail some."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection

from tests.support import loopback


@dataclass
class Relay:
    url: str
    port: int  # the server's
    requests: list[str] = field(default_factory=list)  # each as `POST /api/v1/…`
    loses_next_write: bool = False  # it is passed on, and its reply is not
    answer: tuple[int, dict] | None = None  # a status and headers for each write, which is then not passed on

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith("GET")]


class _Handler(loopback.QuietHandler):
    def respond(self):
        relay, is_write = self.server.relay, self.command != "GET"
        relay.requests.append(f"{self.command} {self.path}")
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = (*relay.answer, b"") if is_write and relay.answer else self._passed_on(relay, data)
        if is_write and relay.loses_next_write:
            relay.loses_next_write = False
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = respond  # noqa: N815

    def _passed_on(self, relay, data):
        connection = HTTPConnection(loopback.HOST, relay.port, timeout=60)
        try:
            connection.request(self.command, self.path, data, dict(self.headers))
            response = connection.getresponse()
            return response.status, dict(response.getheaders()), response.read()
        finally:
            connection.close()


@contextmanager
def relaying(port):
    with loopback.serving(_Handler) as server:
        server.relay = Relay(server.url, port)
        yield server.relay
    assert not server.relay.loses_next_write, "No reply was lost, because no write came"
