"""The pages. Each answers GET alone."""

from collections.abc import Sequence
from http import HTTPStatus
from threading import Lock
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from cascade_action import report
from cascade_action.app import what_if
from cascade_action.check import evidence
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.lifecycle.decisions import described
from cascade_action.model.check import Evidence
from cascade_action.model.incident import Incident, State
from cascade_action.model.passport import passport_urn
from cascade_action.model.record import IncidentRecord
from cascade_action.report.assets import catalog_page
from cascade_action.report.schema_moves import one_for_each_move
from cascade_action.report.view import incident_view, repairs_of, twins
from cascade_action.web import impact, lineage
from cascade_action.web.paging import Page, page_of
from cascade_action.web.rendering import environment
from cascade_action.web.site import Site

router = APIRouter()

_TEMPLATES = environment()
_ONE_PREVIEW = Lock()  # previews share checkouts, and each may take a core
_AUDIT_SECONDS = 3
_GROUPS = {
    "person": ("Needs a person", (State.NEEDS_PERSON, State.HELD, State.BLOCKED, State.DECLINED)),
    "open": ("Under way", (State.PROPOSED, State.PLANNED, State.SETTLING)),
    "closed": ("Closed", (State.RESOLVED, State.CANCELLED)),
    "harmless": ("Harmless", (State.HARMLESS,)),
}


class Group(NamedTuple):
    key: str
    title: str
    page: Page


def render(request: Request, template: str, status: int = HTTPStatus.OK, **values: object) -> HTMLResponse:
    return HTMLResponse(
        _TEMPLATES.get_template(template).render(request=request, site=_site(request), **values), status
    )


@router.get("/")
def incidents(request: Request) -> HTMLResponse:
    journal = _site(request).journal
    groups = _groups(journal.incidents(), request)
    answered = {decision.incident for decision in journal.decisions().values()}
    return render(request, "incidents.html", groups=groups, answered=answered, heartbeat=journal.heartbeat())


@router.get("/incidents/{prefix}")
def incident(request: Request, prefix: str) -> HTMLResponse:
    site, record = _site(request), _find(request, prefix)
    found, decisions = record.incident, site.journal.decisions().values()
    values = {
        "timeline": site.journal.timeline(found.id),
        "audit": site.audit(found, _AUDIT_SECONDS) if found.writeback else None,
        "waiting": [(each.author, described(each, record)) for each in decisions if each.incident == found.id],
    }
    return render(request, "incident.html", HTTPStatus.OK, **values, **_parts(request, found))


@router.get("/incidents/{prefix}/passport")
def passport(request: Request, prefix: str) -> HTMLResponse:
    site, found = _site(request), _find(request, prefix).incident
    audit = site.audit(found)
    document = audit.stored or report.passport(found, site.config.catalog_url, site.config.repos)
    address = catalog_page(passport_urn(found.id), site.config.catalog_url)
    return render(request, "passport.html", incident=found, audit=audit, document=document, address=address)


@router.get("/what-if")
def ask(request: Request, form: Annotated[what_if.Form, Depends()]) -> HTMLResponse:
    site, status = _site(request), HTTPStatus.OK
    values: dict[str, object] = {"form": form, "choices": what_if.CHOICES, "incident": None, "problem": ""}
    # A link from another site fills the form in, and no more: a preview fetches repositories.
    if form.table and request.headers.get("sec-fetch-site") != "cross-site":
        try:
            with _ONE_PREVIEW:
                values |= _parts(request, what_if.answer(form, site.config, site.catalog()))
        except CascadeError as error:
            status = HTTPStatus.SERVICE_UNAVAILABLE if isinstance(error, Unavailable) else HTTPStatus.BAD_REQUEST
            values["problem"] = str(error)
    return render(request, "what_if.html", status, supposed=True, **values)


@router.get("/checks")
def checks(request: Request) -> HTMLResponse:
    page = page_of(list(_checks(request).items()), request.query_params.get("page"))
    return render(request, "checks.html", page=page)


@router.get("/checks/{name}")
def check(request: Request, name: str) -> HTMLResponse:
    found = _checks(request).get(name)
    if found is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, f"no check is called {name}")
    return render(request, "check.html", check=found, repairs=repairs_of((*found.repairs, *found.searched)))


def _checks(request: Request) -> dict[str, Evidence]:
    folder, roots = _site(request).config.state_dir, _site(request).roots
    return {evidence.path_for(each, folder).stem: roots.evidence(each) for each in evidence.read_all(folder)}


def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def _find(request: Request, prefix: str) -> IncidentRecord:
    try:
        return _site(request).journal.find(prefix)
    except Unavailable:
        raise
    except CascadeError as error:
        raise HTTPException(HTTPStatus.NOT_FOUND, str(error)) from None


def _groups(everything: Sequence[Incident], request: Request) -> list[Group]:
    newest_first = sorted(everything, key=lambda each: -each.opened)
    groups = []
    for key, (title, states) in _GROUPS.items():
        if members := [each for each in newest_first if each.state in states]:
            groups.append(Group(key, title, page_of(one_for_each_move(members), request.query_params.get(key))))
    return groups


def _parts(request: Request, found: Incident) -> dict[str, object]:
    """What the templates in `parts/` need."""
    found = _site(request).roots.incident(found)
    view = incident_view(found)
    rows = impact.rows_of(view)
    search, owner = request.query_params.get("q", ""), request.query_params.get("owner", "")
    return {
        "incident": found,
        "tasks": view.tasks,
        "twins": twins(found),
        "repairs": view.repairs,
        "risk": view.risk,
        "rows": rows,
        "picture": lineage.draw(found, rows),
        "owners": impact.owner_counts(rows),
        "search": search,
        "chosen_owner": owner,
        "page": page_of(impact.matching(rows, search, owner), request.query_params.get("page")),
    }
