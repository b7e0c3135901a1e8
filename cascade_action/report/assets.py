"""The affected assets: in the order that people should read them, as a table, and as a picture."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote

from cascade_action.model.check import ChangedTable
from cascade_action.model.impact import Asset, Grade
from cascade_action.model.incident import Incident
from cascade_action.model.urns import entity_type, short_name
from cascade_action.report import markdown, quoting, words

_PICTURE_NODES = 24

_PAGES = {
    "dataset": "dataset",
    "chart": "chart",
    "dashboard": "dashboard",
    "dataJob": "tasks",
    "dataFlow": "pipelines",
    "document": "document",
    "mlFeature": "features",
    "mlFeatureTable": "featureTables",
    "mlPrimaryKey": "mlPrimaryKeys",
    "mlModel": "mlModels",
    "mlModelGroup": "mlModelGroup",
    "metric": "metric",
    "semanticModel": "semanticModel",
    "application": "application",
}


def catalog_page(urn: str, catalog_url: str | None) -> str | None:
    """The address of an entity's page in DataHub; None if there is no page for its type."""
    page = _PAGES.get(entity_type(urn))
    if not (page and catalog_url and quoting.is_web_address(catalog_url)):
        return None
    escaped = urn.replace("%", "{{encoded_percent}}")  # as DataHub's own links do, since its router decodes twice
    return f"{catalog_url.rstrip('/')}/{page}/{quote(escaped, safe='', errors='replace')}"


def asset_page(asset: Asset, catalog_url: str | None) -> str | None:
    return catalog_page(asset.urn, catalog_url) if asset.in_catalog else None


def affected(incidents: Sequence[Incident | ChangedTable], repo: str | None = None) -> list[Asset]:
    """Each asset once: the confirmed before the possible, and the near before the far.

    With `repo`, that repository's come first of all, and models before their tests.
    """

    def order(asset: Asset) -> tuple[tuple[bool, ...], bool, int, str, str]:
        group = (asset.repo != repo, asset.kind == "assertion") if repo else ()
        return group, asset.grade is Grade.POSSIBLE, asset.distance, asset.name, asset.urn

    everything = [asset for incident in incidents if incident.impact for asset in incident.impact.assets]
    unique: dict[str, Asset] = {}
    for asset in sorted(everything, key=order):
        unique.setdefault(asset.urn, asset)
    return list(unique.values())


def owners(assets: Iterable[Asset]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(owner for asset in assets for owner in asset.owners))


def gaps(incidents: Sequence[Incident]) -> list[str]:
    return list(dict.fromkeys(gap for incident in incidents if incident.impact for gap in incident.impact.gaps))


def asset_table(assets: Sequence[Asset], catalog_url: str | None, rows: int, repo: str | None = None) -> str:
    """For a reader in `repo`, it names any other repository, whose paths would look like that reader's own."""

    def row(asset: Asset) -> tuple[str, ...]:
        is_foreign = repo and asset.repo not in (None, repo) and words.shown_kind(asset) != words.FILE
        return (
            quoting.link(quoting.code(asset.name), asset_page(asset, catalog_url)),
            quoting.prose(words.kind_of(asset) + (f" in {asset.repo}" if is_foreign else "")),
            words.owner_names(asset.owners, quoting.prose),
            f"{asset.grade}: {quoting.prose(asset.reason)}",
        )

    return markdown.table(("Asset", "Type", "Owners", "Evidence"), assets, row, rows)


def picture(assets: Sequence[Asset], changed: Sequence[str], most: int) -> str:
    """A Mermaid chart of at most `most` nodes, each joined to a changed table by its whole path."""
    by_urn = {asset.urn: asset for asset in assets}
    nodes = {urn: f"n{number}" for number, urn in enumerate(_pictured(assets, min(most, _PICTURE_NODES)))}
    drawn = [by_urn[urn] for urn in nodes if urn in by_urn]
    if not drawn:
        return ""
    lines = ["flowchart LR"]
    for urn, node in nodes.items():
        asset = by_urn.get(urn)
        kind = "changed" if urn in changed else words.kind_of(asset) if asset else words.kind_name(entity_type(urn))
        label = f"{quoting.mermaid(asset.name if asset else short_name(urn))}<br/>{quoting.mermaid(kind)}"
        lines.append(f'  {node}["{label}"]' + (":::changed" if urn in changed else ""))
    for asset in drawn:
        arrow = "-.->" if asset.grade is Grade.POSSIBLE else "-->"
        lines += [f"  {nodes[parent]} {arrow} {nodes[asset.urn]}" for parent in parents(asset) if parent in nodes]
    lines.append("  classDef changed stroke:#d1242f,stroke-width:3px")
    notes = []
    if any(asset.grade is Grade.POSSIBLE for asset in drawn):
        notes.append("A dotted arrow leads to an asset that is possibly affected.")
    if len(drawn) < len(assets):
        notes.append(f"The picture shows {len(drawn)} of {len(assets):,} assets.")
    return markdown.paragraphs(quoting.block("\n".join(lines), "mermaid"), f"_{' '.join(notes)}_" if notes else "")


def parents(asset: Asset) -> list[str]:
    """What it reads, beginning with its predecessor on the shortest path."""
    return list(dict.fromkeys((*asset.path[-2:-1], *asset.parents)))


def _pictured(assets: Sequence[Asset], most: int) -> list[str]:
    """The URNs to draw. One asset of each type goes first, so that a thousand tables do not hide a dashboard."""
    first_of_kind: dict[str, Asset] = {}
    for asset in assets:
        first_of_kind.setdefault(asset.kind, asset)
    chosen: dict[str, None] = {}
    for asset in (*first_of_kind.values(), *assets):
        new = dict.fromkeys(urn for urn in (*asset.path, asset.urn) if urn not in chosen)
        if len(chosen) + len(new) <= most:
            chosen |= new
        if len(chosen) == most:
            break
    return list(chosen)
