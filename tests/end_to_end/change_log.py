"""What DataHub's server does after a write, and the stand-in does not: it logs the change, and pairs siblings."""

from collections import deque

from datahub.emitter.aspect import TIMESERIES_ASPECT_MAP

from tests.support import kafka

DBT = "urn:li:dataset:(urn:li:dataPlatform:dbt,"


class ChangeLog:
    """Makes an event of each write that changes an aspect, and holds the events until `publish`."""

    def __init__(self, datahub, broker):
        self._datahub, self._broker = datahub, broker
        self._waiting = deque()
        self.published = 0
        datahub.on_write = self._record

    def publish(self):
        while self._waiting:
            self._broker.produce(self._waiting.popleft(), flush=False)
            self.published += 1
        self._broker.flush()

    def _record(self, proposal, old, new):
        urn, name = proposal["entityUrn"], proposal["aspectName"]
        if old == new or name in TIMESERIES_ASPECT_MAP:  # time series have a topic of their own
            return
        event = kafka.mcl(urn, name, new.value, previous=old and old.value)
        event["systemMetadata"] = {**proposal.get("systemMetadata", {}), "version": str(new.version)}
        self._waiting.append(event)
        if proposal["entityType"] == "dataset" and name in ("upstreamLineage", "subTypes"):
            self._pair_siblings(urn)

    def _pair_siblings(self, urn):
        """The rule of SiblingAssociationHook: a dbt source with its one table, and a table with its one dbt model."""
        lineage, sub_types = (self._datahub.get(urn, name) or {} for name in ("upstreamLineage", "subTypes"))
        upstreams = [upstream["dataset"] for upstream in lineage.get("upstreams", ())]
        nodes = [upstream for upstream in upstreams if upstream.startswith(DBT)]
        if not urn.startswith(DBT) and len(nodes) == 1:
            node, table = nodes[0], urn
        elif urn.startswith(DBT) and "Source" in sub_types.get("typeNames", ()) and len(upstreams) == 1 and not nodes:
            node, table = urn, upstreams[0]
        else:
            return
        self._datahub.put(node, "siblings", {"siblings": [table], "primary": True})
        self._datahub.put(table, "siblings", {"siblings": [node], "primary": False})
