"""Connecting to any forge's API: checked settings, and failures in words that say what to do."""

import re
from collections.abc import Mapping
from hashlib import sha256

import requests

from cascade_action.config.settings import ForgeConfig
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.forge.limits import retry_after

TIMEOUT_SECONDS = 30


class Rejected(Refused):
    """The forge answered with a 3xx or 4xx status. `complaint` holds its own words."""

    def __init__(self, message: str, status: int, complaint: str) -> None:
        super().__init__(message)
        self.status = status
        self.complaint = complaint


def checked_token(config: ForgeConfig) -> str:
    """The token, if it can stand in a header. An HTTP library would quote a wrong one in its error."""
    if not re.fullmatch(r"[!-~]+", token := _token(config)):
        raise Refused("`forge.token` holds a space or a character that no token has; copy it again")
    return token


def checked_url(config: ForgeConfig, example: str) -> str:
    if not re.fullmatch(r"https?://[^/@:\s]+(:\d{1,5})?(/\S*)?", config.api_url):
        raise Refused(f"`forge.api_url` must look like {example}")
    return config.api_url.rstrip("/")


def identity(config: ForgeConfig) -> str:
    """A name for the credentials that is safe to store."""
    return f"installation {config.app.installation}" if config.app else sha256(_token(config).encode()).hexdigest()


def no_reply(url: str, request: str, error: requests.RequestException) -> Unavailable:
    if isinstance(error, requests.exceptions.SSLError):
        cause = "its certificate is not trusted; name your authority's in REQUESTS_CA_BUNDLE"
    else:
        cause = "it timed out" if isinstance(error, requests.Timeout) else "the connection failed"
    return Unavailable(f"no reply from {url} to {request}: {cause}")


def failure(
    forge: str, request: str, status: int, headers: Mapping[str, str], complaint: str, advice: Mapping[int, str]
) -> CascadeError:
    """The error for a status of 300 or more. `advice` is by status; a redirect gets that of 404."""
    message = f"{forge} answered {request} with {status} ({complaint})"
    if status >= 500 or status == 408:
        return Unavailable(message, retry_after(headers))
    if what_to_do := advice.get(404 if status < 400 else status):
        message += f": {what_to_do}"
    return Rejected(message, status, complaint)


def _token(config: ForgeConfig) -> str:
    return config.token.get_secret_value().strip() if config.token else ""
