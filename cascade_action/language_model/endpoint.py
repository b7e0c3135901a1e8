"""Asks an OpenAI-compatible endpoint for one JSON object, in the smallest request that all of them accept."""

import json
import re
import time

import requests
import urllib3

from cascade_action.config.settings import LanguageModelConfig
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.model.schema import Json
from cascade_action.util.text import MEGABYTE

_REPLY_LIMIT = MEGABYTE
_CHUNK = 65_536
_ABOUT_THE_QUESTION = (400, 413, 422)  # as for a file that is too long for the model
_ADVICE = {401: "check `api_key`", 403: "check `api_key`", 404: "check `url` and `model`"}
_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)


class Nonsense(CascadeError):
    """The endpoint works, but has no usable answer to this question."""


class Endpoint:
    def __init__(self, config: LanguageModelConfig) -> None:
        self._config = config
        self.identity = (config.url, config.model)

    def ask(self, instructions: str, question: str) -> Json:
        """The answer. Raises `Unavailable` or `Nonsense`; neither quotes the reply, which may hold the key."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        reply = self._post({"model": self._config.model, "messages": messages})
        try:
            content = json.loads(reply)["choices"][0]["message"]["content"]
        except (LookupError, RecursionError, TypeError, ValueError):
            raise Unavailable("the language model's reply is not a chat completion; check `url`") from None
        return _object_in(content if isinstance(content, str) else "")

    def _post(self, body: Json) -> bytes:
        url, timeout = f"{self._config.url.rstrip('/')}/chat/completions", self._config.timeout_seconds
        deadline = time.monotonic() + timeout
        try:
            with requests.post(
                url, json=body, auth=self._sign, timeout=timeout, stream=True, allow_redirects=False
            ) as response:
                _check_status(response.status_code)
                return _read(response, deadline)
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            raise Unavailable(f"the language model did not answer within {timeout:g} seconds") from None
        except (ValueError, requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise Unavailable(f"the language model cannot be reached ({type(error).__name__}); check `url`") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Adds the key. It is used even without one, or `requests` would send a password from `.netrc`."""
        if key := self._config.api_key:
            request.headers["Authorization"] = f"Bearer {key.get_secret_value().strip()}"
        return request


def _check_status(status: int) -> None:
    if status in _ABOUT_THE_QUESTION:
        raise Nonsense(f"the language model refused the question (HTTP {status})")
    if status != 200:
        advice = f"; {_ADVICE[status]}" if status in _ADVICE else ""
        raise Unavailable(f"the language model answered HTTP {status}{advice}")


def _read(response: requests.Response, deadline: float) -> bytes:
    """The body, by the deadline: a socket's timeout restarts with each byte, and some servers trickle blanks."""
    reply = bytearray()
    while chunk := response.raw.read1(_CHUNK, decode_content=True):
        reply += chunk
        if len(reply) > _REPLY_LIMIT:
            raise Nonsense("the language model's answer is too long")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(reply)


def _object_in(content: str) -> Json:
    """The JSON object in an answer, without the reasoning, fence or polite sentence around it."""
    said = _THOUGHTS.sub("", content)
    try:
        found: Json = json.JSONDecoder(strict=False).raw_decode(said, said.index("{"))[0]
        json.dumps(found, ensure_ascii=False).encode()  # half a surrogate pair is valid JSON, but not text
    except (RecursionError, ValueError):
        raise Nonsense("the language model's answer holds no JSON object") from None
    return found
