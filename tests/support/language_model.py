"""A stand-in for an OpenAI-compatible endpoint, over real HTTP on loopback.

with running_model() as model:
    model.say({"edits": []}, "Sorry, I cannot.")  # in turn; the last is repeated
    config = {"language_model": model.block}
    ...
    assert len(model.requests) == 1
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from tests.support import loopback


@dataclass(frozen=True)
class Reply:
    """Any HTTP reply, where a chat completion will not do."""

    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)


SILENCE = object()
TRICKLE = object()  # the headers at once, and then blanks without end


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def question(self):
        return self.body["messages"][-1]["content"]


class Model:
    def __init__(self, url):
        self.block = {"url": f"{url}/v1", "model": "stand-in"}
        self.requests = []
        self.stopping = threading.Event()
        self._answers = [""]

    def say(self, *answers):
        """Each is the text of a message, a dict to send as its JSON, a `Reply`, `SILENCE` or `TRICKLE`."""
        self._answers = list(answers)

    def answer(self, request):
        self.requests.append(request)
        if request.path != "/v1/chat/completions":
            return Reply(404)
        answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        if not isinstance(answer, str | dict):
            return answer
        message = {"role": "assistant", "content": answer if isinstance(answer, str) else json.dumps(answer)}
        return Reply(body=json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())


def edit(find, replace):
    return {"edits": [{"find": find, "replace": replace}]}


class _Handler(loopback.QuietHandler):
    def do_POST(self):
        model = self.server.model
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = model.answer(Request(self.path, dict(self.headers), body))
        with suppress(ConnectionError):  # the client has given up
            if reply is SILENCE:
                model.stopping.wait()
            elif reply is TRICKLE:
                self._begin(200, {})
                while not model.stopping.wait(0.02):
                    self.wfile.write(b" ")
            else:
                self._begin(reply.status, reply.headers | {"Content-Length": len(reply.body)})
                self.wfile.write(reply.body)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()


@contextmanager
def running_model():
    with loopback.serving(_Handler) as server:
        server.model = Model(server.url)
        try:
            yield server.model
        finally:
            server.model.stopping.set()
