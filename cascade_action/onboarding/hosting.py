"""Guesses from the URL of a git remote which forge hosts it, and how to call that forge."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from cascade_action.config.settings import PUBLIC_APIS
from cascade_action.errors import CascadeError

_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_HOSTS = {"github": r"github\..+|.+\.ghe\.com", "gitlab": r"gitlab\..+", "gitea": r"(gitea|forgejo)\..+|codeberg\.org"}
_SCP_URL = re.compile(r"(?:[^@/]+@)?([^:/]+):(?!//)(.+)")  # git@host:owner/name
_SSH_ALIAS = re.compile(r"(git(?:hub|lab)\.com)-.*")  # such as github.com-work, a name in someone's SSH settings
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}  # for SSH on port 443


@dataclass(frozen=True)
class Hosting:
    type: str
    repository: str
    url: str  # over HTTP, so that the token serves git too, and the daemon needs no SSH key
    api_url: str | None  # None for github.com and gitlab.com

    @property
    def token_variable(self) -> str:
        return f"{self.type.upper()}_TOKEN"


def guess_hosting(url: str, forge: str | None = None, api_url: str | None = None) -> Hosting | None:
    """None unless the host's name or the user tells which forge it is. What the user tells must fit the remote."""
    host, _ = host_and_path(url)
    if api_url and not re.fullmatch(r"https?://[^/@\s]+(/\S*)?", api_url := api_url.rstrip("/")):
        raise CascadeError("--api-url must look like https://HOST/api/v4, without credentials")
    told = forge or (api_url and _forge_of_api(api_url))
    kind = told or _forge_of_host(host)
    if kind is None or kind == "local":
        return None
    hosting = _hosting(kind, url, api_url) if host else None
    if told and not hosting:
        raise CascadeError(f"the remote {url} is no repository on a {kind} server; set `origin` to one")
    return hosting


def host_and_path(url: str) -> tuple[str, str]:
    if found := _SCP_URL.fullmatch(url):
        return found[1].lower(), found[2].strip("/")
    parts = urlsplit(url)
    return parts.hostname or "", parts.path.strip("/")


def _forge_of_host(host: str) -> str | None:
    known = (kind for kind, hosts in _HOSTS.items() if re.fullmatch(hosts, _SSH_HOSTS.get(host, host)))
    return None if _SSH_ALIAS.fullmatch(host) else next(known, None)


def _forge_of_api(api_url: str) -> str:
    for kind, path in _API_PATHS.items():
        if api_url.endswith(path):
            return kind
    raise CascadeError(f"--api-url does not end with {' or '.join(_API_PATHS.values())}; name the forge with --forge")


def _hosting(kind: str, url: str, api_url: str | None) -> Hosting | None:
    is_http = url.startswith(("http://", "https://"))
    root, path = _root_and_path(kind, url, is_http, api_url)
    repository = path.removesuffix(".git")
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)+" if kind == "gitlab" else r"[\w.-]+/[\w.-]+", repository):
        return None
    api_url = api_url or _api_of(kind, root)
    own_api = None if api_url in PUBLIC_APIS.values() else api_url
    return Hosting(kind, repository, url if is_http else f"{root}/{path}", own_api)


def _root_and_path(kind: str, url: str, is_http: bool, api_url: str | None) -> tuple[str, str]:
    """The address of the server's first page, which may lie below its host's, and the repository's path from there."""
    host, path = host_and_path(url)
    if api_url and api_url.endswith(_API_PATHS[kind]):
        root = api_url.removesuffix(_API_PATHS[kind])
        return root, path.removeprefix(urlsplit(root).path.strip("/") + "/") if is_http else path
    if not is_http:
        return "https://" + _SSH_ALIAS.sub(r"\1", _SSH_HOSTS.get(host, host)), path
    parts = urlsplit(url)
    # On GitLab more than two names are subgroups, so only `api_url` can tell of a folder that the server runs under.
    folders = path.split("/")[:-2] if kind == "gitea" else []
    return "/".join([f"{parts.scheme}://{parts.netloc}", *folders]), path.split("/", len(folders))[-1]


def _api_of(kind: str, root: str) -> str:
    host = urlsplit(root).hostname or ""
    if kind in PUBLIC_APIS and host == f"{kind}.com":
        return PUBLIC_APIS[kind]
    return f"https://api.{host}" if host.endswith(".ghe.com") else root + _API_PATHS[kind]
