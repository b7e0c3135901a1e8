"""Lays out the lineage picture: a column for each step from the change, with many assets of a type in one box."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath
from statistics import mean

from cascade_action.model.impact import Grade
from cascade_action.model.incident import Incident
from cascade_action.model.urns import short_name
from cascade_action.report import assets, quoting, words
from cascade_action.web.impact import Row

WIDTH, HEIGHT = 184, 64
_COLUMN, _ROW, _MARGIN = 228, 76, 4
_MOST_UNGROUPED = 7  # a column with more assets than this is grouped by type
_KEPT = 5  # the riskiest assets of a grouped column, which keep a box each


@dataclass(frozen=True)
class Box:
    kind: str
    label: str
    note: str
    tooltip: str
    look: str  # CSS classes
    urns: tuple[str, ...]
    parents: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlacedBox:
    box: Box
    x: int
    y: int


@dataclass(frozen=True)
class Picture:
    nodes: tuple[PlacedBox, ...]
    edges: tuple[str, ...]  # SVG paths
    width: int
    height: int

    @property
    def columns(self) -> list[list[Box]]:
        """The boxes by their steps from the change, which a screen too narrow for the picture lists."""
        return [[node.box for node in column] for _, column in groupby(self.nodes, lambda node: node.x)]


def draw(incident: Incident, rows: Sequence[Row]) -> Picture:
    table = short_name(incident.dataset)
    note = words.owner_names(incident.impact.owners if incident.impact else ())
    root = PlacedBox(
        Box("changed table", _last_part(table), note, table, "changed", (incident.dataset,)), _MARGIN, _MARGIN
    )
    nodes, edges = [root], []
    placed = {incident.dataset: root}
    for step, distance in enumerate(sorted({row.asset.distance for row in rows}), start=1):
        column = [row for row in rows if row.asset.distance == distance]
        new = _place(_boxes(column), _MARGIN + step * _COLUMN, placed)
        edges += [_curve(source, node) for node in new for source in _sources(node.box, placed)]
        placed |= {urn: node for node in new for urn in node.box.urns}
        nodes += new
    width, height = max(node.x for node in nodes) + WIDTH, max(node.y for node in nodes) + HEIGHT
    return Picture(tuple(nodes), tuple(edges), width + _MARGIN, height + _MARGIN)


def _boxes(column: Sequence[Row]) -> list[Box]:
    if len(column) <= _MOST_UNGROUPED:
        return [_single(row) for row in column]
    riskiest_first = sorted(column, key=lambda row: (row.protected, -(row.risk.score if row.risk else 0)))
    groups = defaultdict(list)
    for row in riskiest_first[_KEPT:]:
        groups[words.shown_kind(row.asset)].append(row)
    grouped = [_group(group) if len(group) > 1 else _single(group[0]) for group in groups.values()]
    return [*map(_single, riskiest_first[:_KEPT]), *grouped]


def _single(row: Row) -> Box:
    asset = row.asset
    label, note = asset.name, words.owner_names(asset.owners)
    if words.shown_kind(asset) == words.FILE:
        label, note = PurePosixPath(asset.name).name, f"in {asset.repo}"
    elif asset.kind == "dataset":
        label = _last_part(asset.name)
    look = ("protected" if row.protected else "exposed") + (" possible" if asset.grade is Grade.POSSIBLE else "")
    return Box(
        kind=words.kind_name(words.shown_kind(asset)),
        label=label,
        note=note,
        tooltip=f"{asset.name}: {asset.reason}",
        look=look,
        urns=(asset.urn,),
        parents=tuple(assets.parents(asset)),
    )


def _group(rows: Sequence[Row]) -> Box:
    exposed = sum(not row.protected for row in rows)
    return Box(
        kind=words.kind_name(words.shown_kind(rows[0].asset)),
        label=f"{len(rows):,} more",
        note=f"{exposed:,} not protected" if exposed else "all protected",
        tooltip=words.series([row.asset.name for row in rows], 10, quoting.name),
        look="group exposed" if exposed else "group protected",
        urns=tuple(row.asset.urn for row in rows),
        parents=tuple(dict.fromkeys(parent for row in rows for parent in assets.parents(row.asset))),
    )


def _last_part(table: str) -> str:
    return table.rpartition(".")[2] or table


def _place(boxes: Sequence[Box], x: int, placed: dict[str, PlacedBox]) -> list[PlacedBox]:
    """Places a column's boxes, each as level with its sources as there is room for, so that few edges cross."""
    levels = [(mean([node.y for node in _sources(box, placed)] or [_MARGIN]), box) for box in boxes]
    nodes: list[PlacedBox] = []
    for level, box in sorted(levels, key=lambda entry: entry[0]):
        free = nodes[-1].y + _ROW if nodes else _MARGIN
        # A full column starts at the top, or each column would start lower than the last.
        nodes.append(PlacedBox(box, x, free if len(boxes) > _KEPT else max(free, round(level))))
    return nodes


def _sources(box: Box, placed: dict[str, PlacedBox]) -> list[PlacedBox]:
    """The boxes that it reads in earlier columns, so that edges run left to right even through a cycle."""
    return list({(node.x, node.y): node for urn in box.parents if (node := placed.get(urn))}.values())


def _curve(source: PlacedBox, target: PlacedBox) -> str:
    x1, y1, x2, y2 = source.x + WIDTH, source.y + HEIGHT // 2, target.x - 2, target.y + HEIGHT // 2
    middle = (x1 + x2) // 2
    return f"M{x1} {y1}C{middle} {y1} {middle - 4} {y2} {x2 - 6} {y2}H{x2}"
