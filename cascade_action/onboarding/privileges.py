"""Asks a DataHub server what the token may do. Its policies are read, so that nothing is written to find out."""

from collections.abc import Iterator
from contextlib import closing

from datahub_actions.pipeline.pipeline_config import PipelineConfig
from datahub_actions.pipeline.pipeline_util import create_action_context

from cascade_action.catalog.gms_http import Client
from cascade_action.errors import CascadeError
from cascade_action.model.passport import passport_urn
from cascade_action.model.schema import Json
from cascade_action.model.urns import short_name
from cascade_action.onboarding.diagnosis import Diagnosis, ok, unknown, warning

_WHO = "query { me { corpUser { urn } } }"
_GRANTED = "query($input: GetGrantedPrivilegesInput!) { getGrantedPrivileges(input: $input) { privileges } }"


def privileges(config: PipelineConfig, dataset: str) -> Iterator[Diagnosis]:
    """A diagnosis of each privilege. A missing one is a warning, since a server need not enforce its policies."""
    graph = create_action_context(config.name, config.datahub).graph
    assert graph is not None
    needs = (
        ("EDIT_ENTITY", f"on {short_name(dataset)}", {"resourceType": "DATASET", "resourceUrn": dataset}),
        ("EDIT_ENTITY", "on documents", {"resourceType": "DOCUMENT", "resourceUrn": passport_urn("doctor")}),
        ("MANAGE_STRUCTURED_PROPERTIES", "on the platform", None),
    )
    with closing(Client(graph.graph)) as client:
        try:
            actor = _ask(client, _WHO, {})["me"]["corpUser"]["urn"]
            for privilege, where, resource in needs:
                answer = _ask(client, _GRANTED, {"input": {"actorUrn": actor, "resourceSpec": resource}})
                if privilege in answer["getGrantedPrivileges"]["privileges"]:
                    yield ok(f"{short_name(actor)} has {privilege} {where}")
                else:
                    advice = "grant it in a policy, or passports will stay PENDING"
                    yield warning(f"{short_name(actor)} lacks {privilege} {where}; {advice}")
        except (CascadeError, KeyError, TypeError):
            needed = "EDIT_ENTITY on the assets and on documents, and MANAGE_STRUCTURED_PROPERTIES"
            yield unknown(f"what the token may write, as the server did not say; `mode: apply` needs {needed}")


def _ask(client: Client, query: str, variables: Json) -> Json:
    data: Json = client.call("/api/graphql", body={"query": query, "variables": variables})["data"]
    return data
