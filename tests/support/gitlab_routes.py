"""The REST and GraphQL calls of the GitLab stand-in, with GitLab's limits and complaints. See gitlab.py."""

import re
from datetime import datetime
from urllib.parse import unquote

from tests.support.gitlab_state import DEVELOPER, now
from tests.support.stand_in import GRAPHQL, HttpError

LONGEST = {"title": 255, "body": 1_000_000, "description": 1_048_576}
PROJECT = "/projects/{project}"
THREAD = PROJECT + "/(?P<kind>issues|merge_requests)/{iid}"

_NOTE_QUERY = r'(\w+): note\(id: "gid://gitlab/Note/(\d+)"\) \{ lastEditedBy \{ id \} \} '
_routes = []


def serve(gitlab, request):
    """The status, headers and JSON of the reply."""
    token = gitlab.tokens.get(request.headers.get("authorization", "").removeprefix("Bearer "))
    if token is None:
        raise HttpError(401, "401 Unauthorized")
    if request.is_write and "api" not in token.scopes:
        raise HttpError(403, "insufficient_scope")
    for method, pattern, handler in _routes:
        if request.method == method and (found := re.fullmatch(pattern, request.path)):
            call = Call(gitlab, request, token, found.groupdict())
            _check_lengths(request.body, LONGEST)
            body = handler(call)
            return call.status, call.headers, body
    raise HttpError(404, "404 Not Found")


def route(method, path):
    return lambda handler: _routes.append((method, re.sub(r"\{(\w+)}", r"(?P<\1>[^/]+)", path), handler))


def _check_lengths(body, longest):
    for name, length in longest.items():
        if len(body.get(name) or "") > length:
            raise HttpError(400, {name: [f"is too long (maximum is {length} characters)"]})


class Call:
    def __init__(self, gitlab, request, token, names):
        self.gitlab, self.token, self.names = gitlab, token, names
        self.query, self.body = request.query, request.body
        self.status, self.headers = 200, {}
        self.username = token.user.username
        self.project = gitlab.project(unquote(names["project"]), token) if "project" in names else None

    def threads(self, kind):
        if kind in self.project.turned_off:
            raise HttpError(403, "403 Forbidden")
        return self.project.issues if kind == "issues" else self.project.pulls

    @property
    def thread(self):
        return _found(self.threads(self.names["kind"]).get(int(self.names["iid"])))

    def require_developer(self):
        if self.project.access_level(self.username) < DEVELOPER or self.project.archived:
            raise HttpError(403, "403 Forbidden")

    def page(self, items):
        size, page = min(int(self.query.get("per_page", 20)), self.gitlab.page_size), int(self.query.get("page", 1))
        self.headers["X-Next-Page"] = str(page + 1) if page * size < len(items) else ""
        return items[(page - 1) * size : page * size]

    def shown(self, thread):
        is_issue = not hasattr(thread, "branch")
        common = {
            "iid": thread.iid,
            "web_url": f"{self.project.web_url}/-/{'issues' if is_issue else 'merge_requests'}/{thread.iid}",
            "state": thread.state,
            "title": thread.title,
            "description": thread.description or None,
            "author": _user(thread.author),
        }
        if is_issue:
            return common | {"moved_to_id": thread.moved_to_id}
        return common | {
            "draft": thread.draft,
            "updated_at": _time(thread.updated_at),
            "source_branch": thread.branch,
            "target_branch": thread.base,
            "sha": thread.head,
            "source_project_id": None if thread.from_fork else self.project.id,
            "target_project_id": self.project.id,
            "labels": thread.labels,
            "reviewers": list(map(_user, thread.reviewers)),
        }


def _found(thing):
    if not thing:
        raise HttpError(404, "404 Not found")
    return thing


def _user(user):
    return {"id": user.id, "username": user.username}


def _time(time):
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _note(note):
    times = {"created_at": _time(note.created_at), "updated_at": _time(note.updated_at or note.created_at)}
    return {"id": note.id, "body": note.body, "author": _user(note.author), "system": note.system, **times}


def _status(status):
    shown = {name: status.get(name) for name in ("name", "description", "pipeline_id")}
    return shown | {"status": status["state"]}


@route("GET", "/user")
def _own_user(call):
    return _user(call.token.user)


@route("GET", "/users")
def _users(call):
    return [_user(user) for name, user in call.gitlab.users.items() if name.lower() == call.query["username"].lower()]


@route("GET", "/personal_access_tokens/self")
def _own_token(call):
    return {"scopes": call.token.scopes, "granular": False}


@route("GET", PROJECT)
def _project(call):
    project = call.project
    if unquote(call.names["project"]) in project.former_names:
        raise HttpError(301, "Moved", headers={"Location": f"{call.gitlab.api_url}/projects/{project.id}"})
    levels = {
        f"{kind}_access_level": "disabled" if kind in project.turned_off else "enabled"
        for kind in ("issues", "merge_requests")
    }
    names = {"path_with_namespace": project.name, "web_url": project.web_url}
    return {"id": project.id, "archived": project.archived, **names, **levels}


@route("GET", PROJECT + "/members/all/{user}")
def _member(call):
    user = _found(next((user for user in call.gitlab.users.values() if user.id == int(call.names["user"])), None))
    return _user(user) | {"state": user.state, "access_level": _found(call.project.access_level(user.username))}


@route("GET", PROJECT + "/(?P<kind>issues|merge_requests)")
def _threads(call):
    filters = {
        "state": lambda thread, state: state in ("all", thread.state),
        "source_branch": lambda thread, branch: thread.branch == branch,
        "author_username": lambda thread, name: thread.author.username == name,
        "iids": lambda thread, iids: str(thread.iid) in iids.split(","),
        "updated_after": lambda thread, time: thread.updated_at >= datetime.fromisoformat(time),
    }
    asked = [(fits, call.query[name]) for name, fits in filters.items() if name in call.query]
    threads = reversed(call.threads(call.names["kind"]).values())
    return call.page([call.shown(each) for each in threads if all(fits(each, value) for fits, value in asked)])


@route("GET", THREAD)
def _thread(call):
    return call.shown(call.thread)


@route("POST", PROJECT + "/merge_requests")
def _open_pull(call):
    call.require_developer()
    branch, base = call.body["source_branch"], call.body["target_branch"]
    if branch not in call.project.remote.branches(""):
        raise HttpError(400, {"source_branch": ["does not exist"]})
    for pull in call.threads("merge_requests").values():
        if (pull.branch, pull.base, pull.state, pull.from_fork) == (branch, base, "opened", False):
            raise HttpError(409, [f"Another open merge request already exists for this source branch: !{pull.iid}"])
    call.status = 201
    return call.shown(call.project.open_pull(branch, base, call.username, call.body["title"], call.body["description"]))


@route("POST", PROJECT + "/issues")
def _open_issue(call):
    call.threads("issues")
    call.status = 201
    return call.shown(call.project.open_issue(call.body["title"], call.body["description"], call.username))


@route("PUT", THREAD)
def _update(call):
    thread, project, body = call.thread, call.project, call.body
    thread.title, thread.updated_at = body.get("title", thread.title).strip(), now()
    thread.state = {"close": "closed", "reopen": "opened"}.get(body.get("state_event"), thread.state)
    thread.labels += [name.strip() for label in body.get("add_labels", ()) for name in label.split(",")]
    if "description" in body:
        thread.description = project.run_quick_actions(thread, body["description"])
    if "reviewer_ids" in body:
        members = {user.id: user for name, user in call.gitlab.users.items() if project.access_level(name)}
        thread.reviewers = [
            members[id] for id in body["reviewer_ids"][: 1 if project.is_free else None] if id in members
        ]
    project.comment(thread, "changed something", call.username, system=True)
    return call.shown(thread)


@route("GET", PROJECT + "/merge_trains/merge_requests/{iid}")
def _train_car(call):
    if call.project.is_free:
        raise HttpError(403, "403 Forbidden")
    return {"status": _found(call.project.pulls[int(call.names["iid"])].train_status)}


@route("GET", THREAD + "/notes")
def _notes(call):
    """It ignores `activity_filter`, as an older server does."""
    notes = sorted(call.thread.notes, key=lambda note: (note.created_at, note.id), reverse=call.query["sort"] == "desc")
    return call.page(list(map(_note, notes)))


@route("POST", THREAD + "/notes")
def _add_note(call):
    call.status = 201
    return _note(call.project.comment(call.thread, call.body["body"], call.username))


@route("PUT", THREAD + "/notes/{note}")
def _edit_note(call):
    note = _found(next((note for note in call.thread.notes if note.id == int(call.names["note"])), None))
    note.edit(call.project.run_quick_actions(call.thread, call.body["body"]), call.token.user)
    return _note(note)


@route("GET", PROJECT + "/repository/commits/{sha}/statuses")
def _statuses(call):
    own = (status for status in call.project.statuses if status["sha"] == call.names["sha"])
    return call.page(list({(status["pipeline_id"], status["name"]): _status(status) for status in own}.values()))


@route("POST", PROJECT + "/statuses/{sha}")
def _add_status(call):
    call.require_developer()
    _check_lengths(call.body, {"description": 255})
    project, sha = call.project, call.names["sha"]
    if sha not in project.pipelines:
        if not project.remote.git("branch", "--contains", sha):
            raise HttpError(404, "404 References for commit Not Found")
        project.add_pipeline(sha)
    project.statuses.append(call.body | {"sha": sha, "pipeline_id": project.pipelines[sha]})
    return _status(project.statuses[-1])


@route("POST", GRAPHQL)
def _editors(call):
    if not re.fullmatch(rf"query \{{ ({_NOTE_QUERY})+\}}", query := call.body["query"]):
        return {"errors": [{"message": "the stand-in does not know this query"}]}
    threads = [each for project in call.gitlab.projects for each in (*project.issues.values(), *project.pulls.values())]
    editors = {
        str(note.id): {"lastEditedBy": note.edited_by and {"id": f"gid://gitlab/User/{note.edited_by.id}"}}
        for thread in threads
        for note in thread.notes
    }
    return {"data": {alias: editors.get(id) for alias, id in re.findall(_NOTE_QUERY, query)}}
