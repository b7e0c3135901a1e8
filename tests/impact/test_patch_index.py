"""Finding an incident's part of a patch that serves several."""

from cascade_action.impact.patch_index import PatchIndex, by_cause
from cascade_action.model.change import TableChange
from cascade_action.model.patch import FileEdit, Leftover, Patch, Reading

FIRST = FileEdit("a.sql", b"", b"1", ("second",))
BOTH = FileEdit("b.sql", b"", b"2", ("first", "second", "first"))
LAST = FileEdit("a.sql", b"", b"3", ("first",))
LEFT = Leftover("c.sql", 1, "it needs a person", ("third",))
OUTPUT = TableChange("WH.Marts.Orders", (), causes=("first",))
PATCH = Patch((FIRST, BOTH, LAST), (LEFT,), readers=(Reading("d.sql", "", causes=("fourth",)),), outputs=(OUTPUT,))


def test_parts_come_once_and_in_the_order_of_the_patch():
    edits = PatchIndex(PATCH).edits
    assert edits.due_to(["first", "second"]) == (FIRST, BOTH, LAST)
    assert edits.due_to(["first", "second"], "a.sql") == (FIRST, LAST)
    assert edits.due_to(["first"], "a.sql") == (LAST,)
    assert edits.due_to(["third"]) == ()


def test_a_change_without_causes_is_the_cause_of_everything():
    index = PatchIndex(PATCH)
    assert index.edits.due_to(()) == PATCH.edits
    assert index.outputs.due_to((), "wh.marts.orders") == (OUTPUT,)


def test_a_cause_that_is_only_read_has_no_patch():
    assert by_cause(PATCH) == {
        "first": Patch((BOTH, LAST), outputs=(OUTPUT,)),
        "second": Patch((FIRST, BOTH)),
        "third": Patch(leftovers=(LEFT,)),
    }
