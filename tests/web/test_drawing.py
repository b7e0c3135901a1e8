from dataclasses import replace
from itertools import combinations

import pytest

from cascade_action.report import diffs
from cascade_action.report.view import incident_view
from cascade_action.web import impact, lineage
from tests.support.incidents import ORDERS, asset, incident, many_assets


def picture(assets):
    found = incident(assets)
    return lineage.draw(found, impact.rows_of(incident_view(found)))


@pytest.mark.parametrize("number", [0, 1, 7, 8, 30, 1000])
def test_every_asset_is_in_one_box_and_no_boxes_overlap(number):
    assets = many_assets(number)
    drawn = picture(assets)
    assert sorted(urn for node in drawn.nodes for urn in node.box.urns) == sorted([ORDERS, *(a.urn for a in assets)])
    assert all(a.x != b.x or abs(a.y - b.y) > lineage.HEIGHT for a, b in combinations(drawn.nodes, 2))
    assert drawn.height < 600


def test_a_cycle_is_drawn_forwards_only():
    first = asset("a", (ORDERS,))
    second = asset("b", first.path)
    assert len(picture([replace(first, parents=(ORDERS, second.urn)), second]).edges) == 2


def test_a_removed_comment_is_not_taken_for_a_header():
    diff = (
        "--- a/one.sql\n+++ b/one.sql\n@@ -4,2 +4 @@\n--- a comment\n select 1\r\n\\ No newline at end of file\n"
        "--- a/two words.sql\t\n+++ b/two words.sql\t\n@@ -1 +1 @@\n-select a\n+select b as a\n"
    )
    one, two = diffs.read_diff(diff)
    assert [(line.kind, line.number, line.text) for line in one.lines] == [
        ("removed", 4, "-- a comment"),
        ("same", 4, "select 1"),
    ]
    assert two.path == "two words.sql"
    assert [line.text[slice(*line.changed)] for line in two.lines] == ["", "b as "]
