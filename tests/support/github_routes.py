"""The REST and GraphQL calls of the GitHub stand-in, with GitHub's documented limits and complaints. See github.py."""

import re
import time
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote, urlencode
from zlib import crc32

import jwt

from tests.support import github_git
from tests.support.github_state import Issue, app_key, ids
from tests.support.stand_in import GRAPHQL, HttpError

LONGEST = {"title": 256, "body": 65_536, "description": 140}

OPERATIONS = {("POST", "/app/installations/{id}/access_tokens")}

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
                call.account.require(
                    call.permission if permission == "thread" else permission, "read" if method == "GET" else "write"
                )
            _check_lengths(request.body)
            body = handler(call)
            creates = method == "POST" and permission and not request.path.endswith("/labels")
            return 201 if creates else 200, call.headers, body
    raise HttpError(404, "Not Found")


def route(method, path, permission=None):
    pattern = path.replace("{repo}", "/repos/(?P<repo>[^/]+/[^/]+)")
    pattern = re.sub(r"\{(\w+)}", r"(?P<\1>[^/]+)", pattern.replace("{number}", r"(?P<number>\d+)"))
    if path != GRAPHQL:
        OPERATIONS.add((method, path.replace("{repo}", "/repos/{owner}/{repo}")))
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

    @property
    def thread(self):
        thread = self.one(each for each in self.repo.threads if str(each.number) == self.names["number"])
        if isinstance(thread, Issue) and (thread.state == "deleted" or not self.repo.has_issues):
            raise HttpError(
                410, "This issue was deleted" if self.repo.has_issues else "Issues are disabled for this repo"
            )
        return thread

    @property
    def permission(self):
        return "issues" if isinstance(self.thread, Issue) else "pull_requests"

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
            "html_url": self._web_url(pull),
            "state": "open" if pull.state == "open" else "closed",
            "merged_at": "2026-01-01T00:00:00Z" if pull.state == "merged" else None,
            "title": pull.title,
            "body": pull.body or None,
            "draft": pull.draft,
            "user": _user(pull.author),
            "head": {"ref": pull.branch, "sha": pull.head, "repo": fork if pull.from_fork else here},
            "base": {"ref": pull.base, "sha": "0" * 40, "repo": here},
            "labels": [{"id": index, "name": name} for index, name in enumerate(pull.labels)],
            "requested_reviewers": [_user(login) for login in pull.reviewers],
            "requested_teams": [{"slug": slug} for slug in pull.teams],
        }

    def shown_issue(self, thread):
        return {
            "number": thread.number,
            "html_url": self._web_url(thread),
            "state": "open" if thread.state == "open" else "closed",
            "title": thread.title,
            "body": thread.body or None,
            "user": _user(thread.author),
        }

    def shown_comment(self, thread, comment):
        return {
            "id": comment.id,
            "node_id": str(comment.id),
            "html_url": f"{self._web_url(thread)}#issuecomment-{comment.id}",
            "issue_url": f"{self.github.api_url}/repos/{self.repo.name}/issues/{thread.number}",
            "body": comment.body,
            "user": _user(comment.author),
            "author_association": "MEMBER",  # of the organisation, which says nothing of access
            "created_at": _time(comment.created),
            "updated_at": _time(comment.updated),
        }

    def _web_url(self, thread):
        return f"{self.github.url}/{self.repo.name}/{'issues' if isinstance(thread, Issue) else 'pull'}/{thread.number}"


def _user(login):
    return {"login": login, "id": crc32(login.encode())}


def _time(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _without(fields, name):
    return {key: value for key, value in fields.items() if key != name}


@route("GET", "/user")
def get_user(call):
    if call.account.is_installation:
        raise HttpError(403, "Resource not accessible by integration")
    return _user(call.account.login)


@route("POST", GRAPHQL)
def graphql(call):
    query = call.body["query"]
    if "viewer" in query:
        return {"data": {"viewer": {"login": call.account.login}}}
    if "lastEditedAt" in query:
        held = {str(c.id): c for repo in call.github.repos.values() for each in repo.threads for c in each.comments}
        ids = call.body["variables"]["ids"]
        if len(ids) > 100:
            return {"errors": [{"message": "You may not provide more than 100 node ids"}]}
        return {
            "data": {"nodes": [{"id": id, "lastEditedAt": held[id].edited and _time(held[id].edited)} for id in ids]}
        }
    name, number = call.body["variables"]["id"].split("#")
    if "isInMergeQueue" in query:
        return {"data": {"node": {"isInMergeQueue": call.github.repo(name).threads[int(number) - 1].is_queued}}}
    repo, draft = call.github.repo(name), "convertPullRequestToDraft" in query
    if draft and not repo.allows_drafts:
        return {"data": None, "errors": [{"message": "Draft pull requests are not supported in this repository."}]}
    repo.threads[int(number) - 1].draft = draft
    return {"data": {}}


@route("GET", "{repo}")
def get_repo(call):
    repo = call.repo
    return {"id": repo.id, "full_name": repo.name, "archived": repo.archived, "has_issues": repo.has_issues}


@route("GET", "{repo}/collaborators/{login}/permission")
def get_permission(call):
    login = unquote(call.names["login"])
    if login not in {*call.repo.access, *(c.author for thread in call.repo.threads for c in thread.comments)}:
        raise HttpError(404, f"{login} is not a user")
    return {"permission": call.repo.access.get(login, "none"), "user": _user(login)}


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
    return call.page([{"id": 1, "body": "", "user": _user(login)} for login in call.pull.reviewed_by])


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
    return [{"id": index, "name": name} for index, name in enumerate(pull.labels)]


@route("GET", "{repo}/issues", "issues")
def list_issues(call):
    """As on GitHub, pull requests are listed too."""
    threads = sorted(call.repo.pulls + call.repo.issues * call.repo.has_issues, key=lambda thread: -thread.number)
    shown = [call.shown_issue(each) for each in threads if call.query.get("creator", each.author) == each.author]
    return call.page([issue for issue in shown if call.query.get("state", "open") in ("all", issue["state"])])


@route("POST", "{repo}/issues", "issues")
def create_issue(call):
    if not call.repo.has_issues:
        raise HttpError(410, "Issues has been disabled in this repository.")
    return call.shown_issue(call.repo.open_issue(call.body["title"], call.body.get("body", ""), call.account.login))


@route("GET", "{repo}/issues/{number}", "thread")
def get_issue(call):
    return call.shown_issue(call.thread)


@route("PATCH", "{repo}/issues/{number}", "thread")
def edit_issue(call):
    for name in call.body.keys() & {"title", "body", "state"}:
        setattr(call.thread, name, call.body[name])
    return call.shown_issue(call.thread)


@route("GET", "{repo}/issues/comments", "pull_requests")
def list_all_comments(call):
    since = datetime.fromisoformat(call.query.get("since", _time(0))).timestamp()
    found = [(thread, each) for thread in call.repo.threads for each in thread.comments if each.updated > since]
    order = call.query.get("sort", "created")
    found.sort(key=lambda pair: (getattr(pair[1], order), pair[1].id), reverse=call.query.get("direction") == "desc")
    return [call.shown_comment(*pair) for pair in call.page(found)]


@route("GET", "{repo}/issues/{number}/comments", "thread")
def list_comments(call):
    return [call.shown_comment(call.thread, comment) for comment in call.page(call.thread.comments)]


@route("POST", "{repo}/issues/{number}/comments", "thread")
def create_comment(call):
    return call.shown_comment(call.thread, call.repo.comment(call.thread, call.body["body"], call.account.login))


@route("PATCH", "{repo}/issues/comments/{id}", "pull_requests")
def edit_comment(call):
    pairs = ((thread, comment) for thread in call.repo.threads for comment in thread.comments)
    thread, comment = call.one(pair for pair in pairs if str(pair[1].id) == call.names["id"])
    comment.edit(call.body["body"], int(time.time()) - comment.created)  # with write access one may edit anyone's
    return call.shown_comment(thread, comment)


@route("POST", "{repo}/git/blobs", "contents")
def create_blob(call):
    content = call.body["content"]
    data = b64decode(content) if call.body.get("encoding") == "base64" else content.encode()
    return {"sha": github_git.write_blob(call.repo.remote, data)}


@route("POST", "{repo}/git/trees", "contents")
def create_tree(call):
    return {"sha": github_git.write_tree(call.repo.remote, call.body.get("base_tree"), call.body["tree"])}


@route("POST", "{repo}/git/commits", "contents")
def create_commit(call):
    body, account = call.body, call.account
    is_signed = account.is_installation and call.repo.signs_commits and not body.keys() & {"author", "committer"}
    sha = github_git.write_commit(
        call.repo.remote, body["tree"], body.get("parents", ()), body["message"], account.login, is_signed
    )
    return {"sha": sha, "verification": {"verified": is_signed}}


@route("GET", "{repo}/commits/{sha}/status", "statuses")
def combined_status(call):
    newest = {status["context"]: status for status in call.repo.statuses if status["sha"] == call.names["sha"]}
    return {"statuses": [_without(status, "sha") for status in call.page(list(newest.values()))]}


@route("POST", "{repo}/statuses/{sha}", "statuses")
def create_status(call):
    if call.body["state"] not in ("error", "failure", "pending", "success"):
        raise invalid("state is not included in the list")
    if any(ord(character) > 0xFFFF for character in call.body.get("description", "")):
        raise invalid("description doesn't accept 4-byte Unicode")
    call.repo.statuses.append(call.body | {"sha": call.names["sha"]})
    return call.body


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
