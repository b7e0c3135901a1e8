"""Asks a DataHub server what the token may do. Its policies are read, so that nothing is written to find out."""

import re
from collections.abc import Iterator
from contextlib import closing

from datahub_actions.pipeline.pipeline_config import PipelineConfig

from cascade_action.catalog.gms_http import Client
from cascade_action.catalog.marks import MARKED_TYPES
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Json
from cascade_action.model.urns import short_name
from cascade_action.onboarding import framework
from cascade_action.onboarding.diagnosis import Diagnosis, ok, unknown, warning

_WHO = "query { me { corpUser { urn } } }"
_GRANTED = "query($input: GetGrantedPrivilegesInput!) { getGrantedPrivileges(input: $input) { privileges } }"
_SYSTEM = "urn:li:corpuser:__datahub_system"  # everyone, where authentication is off; no policy binds it
_EDIT, _DEFINE = "EDIT_ENTITY", "MANAGE_STRUCTURED_PROPERTIES"
_ESSENTIAL = ("dataset", "document", "tag", "schemaField")  # without these a passport stays PENDING


def privileges(config: PipelineConfig, dataset: str, raises_incidents: bool) -> Iterator[Diagnosis]:
    """A diagnosis of each privilege. A missing one is a warning, since a server need not enforce its policies."""
    essential = (*_ESSENTIAL, *(["incident"] if raises_incidents else []))
    written = list(dict.fromkeys((*essential, *MARKED_TYPES)))
    with closing(framework.server_client(config)) as client:
        try:
            actor = _ask(client, _WHO, {})["me"]["corpUser"]["urn"]
            if actor == _SYSTEM:
                yield ok("the server takes Cascade for its own system user, which may write everything")
                return
            may_define = _DEFINE in _granted(client, actor, None)
            may_edit = {kind: _may_edit(client, actor, kind, dataset) for kind in written}
        except (CascadeError, KeyError, TypeError) as error:
            reason = error if isinstance(error, CascadeError) else "the server did not say"
            needed = f"{_DEFINE}, and {_policy('its user', written)}"
            yield unknown(f"what the token may write, as {reason}; `mode: apply` needs {needed}")
            return
    name = short_name(actor)
    yield from _editing(name, may_edit, essential)
    advice = "grant it in a platform policy, or passports will stay PENDING"
    yield ok(f"{name} has {_DEFINE}") if may_define else warning(f"{name} lacks {_DEFINE}; {advice}")


def _editing(name: str, may_edit: dict[str, bool | None], essential: tuple[str, ...]) -> Iterator[Diagnosis]:
    granted, lacking, unasked = (
        [kind for kind, may in may_edit.items() if may is each] for each in (True, False, None)
    )
    if granted:
        yield ok(f"{name} has {_EDIT} on {', '.join(granted)}")
    if lacking:
        needed = ", ".join(kind for kind in lacking if kind in essential)
        pending = f", and a passport that needs a write to {needed} stays PENDING" if needed else ""
        cost = f"such assets get no tags{pending}"
        yield warning(f"{name} lacks {_EDIT} on {', '.join(lacking)}: {cost}; add {_policy(name, lacking + unasked)}")
    if unasked:
        yield unknown(f"whether {name} has {_EDIT} on {', '.join(unasked)}: this server cannot be asked about those")


def _policy(name: str, kinds: list[str]) -> str:
    return f"a metadata policy that gives {name} Edit Entity ({_EDIT}) on the resource types {', '.join(kinds)}"


def _may_edit(client: Client, actor: str, kind: str, dataset: str) -> bool | None:
    """None for a type that the server's GraphQL has no name for. `mlFeatureTable` is MLFEATURE_TABLE there."""
    graphql_name = re.sub(r"(?<!^ml)(?=[A-Z])", "_", kind).upper()
    urn = dataset if kind == "dataset" else f"urn:li:{kind}:cascade-doctor"
    try:
        return _EDIT in _granted(client, actor, {"resourceType": graphql_name, "resourceUrn": urn})
    except (KeyError, TypeError):  # an answer with `errors` and no data
        return None


def _granted(client: Client, actor: str, resource: Json | None) -> list[str]:
    answer = _ask(client, _GRANTED, {"input": {"actorUrn": actor, "resourceSpec": resource}})
    return list(answer["getGrantedPrivileges"]["privileges"])


def _ask(client: Client, query: str, variables: Json) -> Json:
    data: Json = client.call("/api/graphql", body={"query": query, "variables": variables})["data"]
    return data
