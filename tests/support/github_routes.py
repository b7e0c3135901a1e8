"""The REST and GraphQL calls of the GitHub stand-in, with GitHub's documented limits and complaints. See github.py."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import jwt

from tests.support.github_state import HttpError, app_key, ids

LONGEST = {"title": 256, "body": 65_536, "description": 140}

_routes = []


def serve(github, request):
    """The status, headers and JSON of the reply."""
    token = request.headers.get("authorization", "").partition(" ")[2]
    if request.path.endswith("/access_tokens"):
        return 201, {}, _installation_token(github, request, token)
    if token not in github.accounts:
        raise HttpError(401, "Bad credentials")
    for method, pattern, permission, handler in _routes:
        if request.method == method and (found := re.fullmatch(pattern, request.path)):
            call = Call(github, request, github.accounts[token], found.groupdict())
            if permission:
                call.account.require(permission, "read" if method == "GET" else "write")
            _check_lengths(request.body)
            body = handler(call)
            return 201 if method == "POST" and permission else 200, call.headers, body
    raise HttpError(404, "Not Found")


def route(method, path, permission=None):
    pattern = path.replace("{repo}", "/repos/(?P<repo>[^/]+/[^/]+)")
    pattern = re.sub(r"\{(\w+)}", r"(?P<\1>\\w+)", pattern)
    return lambda handler: _routes.append((method, pattern, permission, handler))


def invalid(message):
    return HttpError(422, "Validation Failed", [{"code": "custom", "message": message}])


def _check_lengths(body):
    for name, longest in LONGEST.items():
        if len(body.get(name) or "") > longest:
            raise invalid(f"{name} is too long (maximum is {longest} characters)")


def _installation_token(github, request, token):
    try:
        claims = jwt.decode(token, app_key().public_key(), algorithms=["RS256"])
    except jwt.PyJWTError:
        raise HttpError(401, "A JSON web token could not be decoded") from None
    app = github.app
    if (str(claims["iss"]), request.path) != (str(app.id), f"/app/installations/{app.installation}/access_tokens"):
        raise HttpError(404, "Not Found")
    expiry = datetime.now(UTC) + timedelta(seconds=app.token_seconds)
    token = github.create_token(app.login, **app.permissions)
    return {"token": token, "expires_at": f"{expiry:%Y-%m-%dT%H:%M:%SZ}", "permissions": app.permissions}


class Call:
    def __init__(self, github, request, account, names):
        self.github, self.request, self.account, self.names = github, request, account, names
        self.body, self.query = request.body, request.query
        self.repo = github.repo(names["repo"]) if "repo" in names else None
        self.headers = {}

    @property
    def pull(self):
        return self.one(pull for pull in self.repo.pulls if str(pull.number) == self.names["number"])

    def one(self, candidates):
        for candidate in candidates:
            return candidate
        raise HttpError(404, "Not Found")

    def page(self, items):
        size, page = min(int(self.query.get("per_page", 30)), self.github.page_size), int(self.query.get("page", 1))
        if len(items) > size * page:
            following = f"{self.github.api_url}{self.request.path}?{urlencode(self.query | {'page': page + 1})}"
            self.headers["Link"] = f'<{following}>; rel="next"'
        return items[size * (page - 1) : size * page]

    def shown(self, pull):
        here = {"id": self.repo.id, "full_name": self.repo.name}
        fork = {"id": -1, "full_name": f"{pull.author}/fork"}
        return {
            "number": pull.number,
            "node_id": f"{self.repo.name}#{pull.number}",
            "html_url": f"{self.github.url}/{self.repo.name}/pull/{pull.number}",
            "state": "open" if pull.state == "open" else "closed",
            "merged_at": "2026-01-01T00:00:00Z" if pull.state == "merged" else None,
            "title": pull.title,
            "body": pull.body or None,
            "draft": pull.draft,
            "user": {"login": pull.author},
            "head": {"ref": pull.branch, "sha": pull.head, "repo": fork if pull.from_fork else here},
            "base": {"ref": pull.base, "sha": "0" * 40, "repo": here},
            "labels": [{"name": name} for name in pull.labels],
            "requested_reviewers": [{"login": login} for login in pull.reviewers],
            "requested_teams": [{"slug": slug} for slug in pull.teams],
        }


def _shown_comment(comment):
    return {"id": comment.id, "body": comment.body, "user": {"login": comment.author}}


@route("GET", "/user")
def get_user(call):
    if call.account.is_installation:
        raise HttpError(403, "Resource not accessible by integration")
    return {"login": call.account.login}


@route("POST", "/api/graphql")
def graphql(call):
    query = call.body["query"]
    if "viewer" in query:
        return {"data": {"viewer": {"login": call.account.login}}}
    name, number = call.body["variables"]["id"].split("#")
    if "isInMergeQueue" in query:
        return {"data": {"node": {"isInMergeQueue": call.github.repo(name).pulls[int(number) - 1].is_queued}}}
    repo, draft = call.github.repo(name), "convertPullRequestToDraft" in query
    if draft and not repo.allows_drafts:
        return {"data": None, "errors": [{"message": "Draft pull requests are not supported in this repository."}]}
    repo.pulls[int(number) - 1].draft = draft
    return {"data": {}}


@route("GET", "{repo}")
def get_repo(call):
    return {"id": call.repo.id, "full_name": call.repo.name, "archived": call.repo.archived}


@route("GET", "{repo}/pulls", "pull_requests")
def list_pulls(call):
    pulls = call.repo.pulls[::-1]
    if (state := call.query.get("state", "open")) != "all":
        pulls = [pull for pull in pulls if (pull.state == "open") == (state == "open")]
    if ":" in (head := call.query.get("head", "")):  # a bare branch name is ignored
        owner = call.repo.name.partition("/")[0]
        pulls = [pull for pull in pulls if f"{pull.author if pull.from_fork else owner}:{pull.branch}" == head]
    return [call.shown(pull) for pull in call.page(pulls)]


@route("POST", "{repo}/pulls", "pull_requests")
def create_pull(call):
    repo, branch, base = call.repo, call.body["head"], call.body["base"]
    for side in ("head", "base"):
        if call.body[side] not in repo.remote.branches(""):
            raise HttpError(422, "Validation Failed", [{"resource": "PullRequest", "field": side, "code": "invalid"}])
    if any((p.branch, p.base, p.state, p.from_fork) == (branch, base, "open", False) for p in repo.pulls):
        raise invalid(f"A pull request already exists for {repo.name.partition('/')[0]}:{branch}.")
    if not repo.remote.git("rev-list", f"{base}..{branch}"):
        raise invalid(f"No commits between {base} and {branch}")
    if call.body.get("draft") and not repo.allows_drafts:
        raise invalid("Draft pull requests are not supported in this repository.")
    fields = {name: call.body[name] for name in ("title", "body", "draft") if name in call.body}
    return call.shown(repo.open_pull(branch, base, call.account.login, **fields))


@route("GET", "{repo}/pulls/{number}", "pull_requests")
def get_pull(call):
    return call.shown(call.pull)


@route("PATCH", "{repo}/pulls/{number}", "pull_requests")
def edit_pull(call):
    pull = call.pull
    if "state" in call.body and pull.state == "merged":
        raise invalid("state cannot be changed. The pull request has been merged.")
    for name in call.body.keys() & {"title", "body", "state", "base"}:
        setattr(pull, name, call.body[name])
    return call.shown(pull)


@route("GET", "{repo}/pulls/{number}/reviews", "pull_requests")
def list_reviews(call):
    return call.page([{"id": 1, "body": "", "user": {"login": login}} for login in call.pull.reviewed_by])


@route("POST", "{repo}/pulls/{number}/requested_reviewers", "pull_requests")
def request_reviewers(call):
    pull, users, teams = call.pull, call.body.get("reviewers", []), call.body.get("team_reviewers", [])
    if pull.author in users:
        raise HttpError(422, "Review cannot be requested from pull request author.")
    if any("/" in name or name in call.repo.outsiders for name in users + teams):
        raise HttpError(422, "Reviews may only be requested from collaborators.")
    pull.reviewers += [login for login in users if login not in pull.reviewers]
    pull.teams += [slug for slug in teams if slug not in pull.teams]
    return call.shown(pull)


@route("POST", "{repo}/issues/{number}/labels", "pull_requests")
def add_labels(call):
    pull = call.pull
    pull.labels += [name for name in call.body["labels"] if name not in pull.labels]
    return [{"name": name} for name in pull.labels]


@route("GET", "{repo}/issues/{number}/comments", "pull_requests")
def list_comments(call):
    return [_shown_comment(comment) for comment in call.page(call.pull.comments)]


@route("POST", "{repo}/issues/{number}/comments", "pull_requests")
def create_comment(call):
    return _shown_comment(call.repo.comment(call.pull, call.body["body"], call.account.login))


@route("PATCH", "{repo}/issues/comments/{id}", "pull_requests")
def edit_comment(call):
    comment = call.one(c for pull in call.repo.pulls for c in pull.comments if str(c.id) == call.names["id"])
    comment.body = call.body["body"]  # with write access one may edit anyone's
    return _shown_comment(comment)


@route("GET", "{repo}/commits/{sha}/status", "statuses")
def combined_status(call):
    newest = {status["context"]: status for status in call.repo.statuses if status["sha"] == call.names["sha"]}
    return {"statuses": call.page(list(newest.values()))}


@route("POST", "{repo}/statuses/{sha}", "statuses")
def create_status(call):
    if call.body["state"] not in ("error", "failure", "pending", "success"):
        raise invalid("state is not included in the list")
    if any(ord(character) > 0xFFFF for character in call.body.get("description", "")):
        raise invalid("description doesn't accept 4-byte Unicode")
    call.repo.statuses.append(call.body | {"sha": call.names["sha"]})
    return call.repo.statuses[-1]


@route("GET", "{repo}/commits/{sha}/check-runs", "checks")
def list_check_runs(call):
    runs = [run for run in call.repo.check_runs[::-1] if run["head_sha"] == call.names["sha"]]
    return {"check_runs": call.page([run for run in runs if call.query.get("check_name") in (None, run["name"])])}


@route("POST", "{repo}/check-runs", "checks")
def create_check_run(call):
    call.repo.check_runs.append(_check_run(call) | {"id": next(ids)})
    return call.repo.check_runs[-1]


@route("PATCH", "{repo}/check-runs/{id}", "checks")
def edit_check_run(call):
    run = call.one(run for run in call.repo.check_runs if str(run["id"]) == call.names["id"])
    run.update(_check_run(call))
    return run


def _check_run(call):
    if not call.account.is_installation:
        raise HttpError(403, "You must authenticate via a GitHub App.")
    if len(call.body["output"]["summary"].encode()) > 65_535:
        raise invalid("summary exceeds a maximum bytesize of 65535")
    return call.body
