"""How the reports show a file that only the text search found."""

import shlex
from dataclasses import replace

from cascade_action.model.impact import Asset, Basis, Grade
from cascade_action.model.incident import State
from cascade_action.model.patch import Leftover
from cascade_action.model.urns import DatasetKey
from cascade_action.report.data import incident_data
from cascade_action.report.view import incident_view
from cascade_action.web import impact, lineage
from tests.report.test_view import PROPOSED, pull_request, shown
from tests.support.incidents import FINDINGS, ORDERS, incident


def file(path, repo="analytics"):
    urn = DatasetKey("cascade", f"{repo}/{path}", "PROD").urn
    found = Asset(urn, "file", path, (ORDERS, urn), Grade.POSSIBLE, Basis.NAME, f"names what changes, in {path}:7")
    return replace(found, parents=(ORDERS,), repo=repo, file=path, in_catalog=False)


def with_files(*files, **more):
    """A model and each file in `analytics` is a leftover, and no file is shielded."""
    paths = ["models/joined.sql", *(each.file for each in files if each.repo == "analytics")]
    findings = replace(FINDINGS, leftovers=tuple(Leftover(path, 7, "reads it") for path in paths))
    found = incident(files, state=State.NEEDS_PERSON, progress=(replace(PROPOSED, findings=findings),), **more)
    exposed = tuple(replace(each, shielded=False) for each in found.risk.assets)
    return replace(found, risk=replace(found.risk, assets=exposed))


FOUND = with_files(file("../jobs/export.py"), file("../jobs/load.py"))


def test_a_file_is_shown_with_its_repository_and_never_as_a_dataset():
    body = pull_request(FOUND)
    for name, said in (shown(FOUND) | {"pull request": body}).items():
        assert "file in analytics" in said, name
        assert "built in" not in said, name
    assert "export.py<br/>file in analytics" in body
    _, box, _ = (node.box for node in lineage.draw(FOUND, impact.rows_of(incident_view(FOUND))).nodes)
    assert (box.kind, box.label, box.note) == ("file", "export.py", "in analytics")


def test_the_first_leftover_from_the_search_says_how_to_dismiss_it():
    of_model, (command,), of_second = (task["commands"] for task in incident_data(FOUND)["tasks"])
    assert (of_model, of_second) == ([], [])
    assert shlex.split(command, comments=True) == ["cascade", "decide", FOUND.id, "--dismiss"]
    for name, said in (shown(FOUND) | {"pull request": pull_request(FOUND)}).items():
        assert said.count(command.partition("  #")[0]) == 1, name


def test_a_planned_change_offers_no_dismissal():
    tasks = incident_data(with_files(file("export.py"), is_planned=True))["tasks"]
    assert [task["commands"] for task in tasks] == [[], []]


def test_a_file_is_listed_as_unshielded_only_where_its_leftover_is_not():
    body = pull_request(with_files(file("export.py"), file("export.py", "finance")))
    unshielded = body.partition("No repair protects these assets")[2]
    assert "file in finance" in unshielded
    assert "file in analytics" not in unshielded
