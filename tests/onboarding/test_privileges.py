import pytest

from cascade_action.config import pipeline_file
from cascade_action.onboarding import framework
from cascade_action.onboarding.privileges import privileges
from tests.onboarding.pipelines import ORDERS, safe, save
from tests.support import gms, gms_policies


@pytest.fixture
def server():
    with gms.serve() as stand_in:
        yield stand_in


def findings(server, outcome, raises_incidents=False):
    pipeline = pipeline_file.load(save(safe({"type": "cascade_replay"}) | {"datahub": server.block}))
    found = privileges(framework.pipeline_config(pipeline), ORDERS, raises_incidents)
    return [each.message for each in found if each.outcome == outcome]


@pytest.mark.parametrize("raises_incidents", [False, True])
def test_an_editor_is_given_the_policy_that_it_lacks(server, raises_incidents):
    server.unwritable |= gms_policies.closed_to_an_editor()
    [warning] = findings(server, "warning", raises_incidents)
    types = set(warning.partition("on the resource types ")[2].split(", "))
    assert {"assertion", "schemaField", "mlModel", "mlFeatureTable", "mlModelDeployment"} <= types
    assert ("incident" in types, "dataset" in types) == (raises_incidents, False)


def test_missing_privileges_are_named(server):
    server.unwritable |= {ORDERS, "document", "structuredProperty"}
    editing, defining = findings(server, "warning")
    assert editing.startswith("cascade lacks EDIT_ENTITY on dataset, document: ")
    assert defining.startswith("cascade lacks MANAGE_STRUCTURED_PROPERTIES")


def test_a_type_that_graphql_cannot_name_is_unknown(server):
    [unknown] = findings(server, "unknown")
    assert "on mlModelDeployment, api, aiAgent:" in unknown


def test_a_quickstart_without_authentication_lacks_nothing(server):
    server.policies.actor = gms_policies.SYSTEM
    assert findings(server, "warning") == findings(server, "unknown") == []


def test_a_server_that_does_not_say_leaves_it_unknown(server):
    server.fail("graphql", 404)
    [unknown] = findings(server, "unknown")
    assert "answered 404" in unknown
    assert "resource types dataset, document" in unknown
