from dataclasses import replace

import pytest

from cascade_action.errors import CascadeError
from cascade_action.impact import load_rules, score
from cascade_action.model.change import Change, Kind
from cascade_action.model.impact import Asset, Basis, Decision, Grade, Impact

RULES = load_rules(None)
RENAME = Change(Kind.RENAME, "a", "b")
MODEL = Asset("m", "dataset", "m", ("t", "m"), Grade.CONFIRMED, Basis.SQL, "", parents=("t",), owners=("o",))
BOARD = Asset("d", "dashboard", "d", ("t", "m", "d"), Grade.CONFIRMED, Basis.COLUMN_LINEAGE, "", parents=("m",))
BOTH = Impact((MODEL, BOARD))


def test_the_arithmetic_is_shown_and_adds_up():
    model = replace(MODEL, tags=("urn:li:tag:Tier1",), queries=40)
    test = replace(BOARD, urn="a", kind="assertion")
    impact = Impact((model, BOARD, test), labels=("urn:li:glossaryTerm:Classification.PII",))
    risk = score(impact, [RENAME, Change(Kind.DROP, "c")], {"d"}, RULES, patched=True)
    assert [(term.label, term.points) for term in risk.assets[0].terms] == [
        ("dropped column", 30),
        ("seen in SQL", 25),
        ("dataset", 5),
        ("top tier (Tier1)", 15),
        ("sensitive (Classification.PII)", 10),
        ("40 recent queries", 10),
        ("has an affected assertion", 5),
    ]
    assert [(each.urn, each.score, each.shielded) for each in risk.assets] == [
        ("m", 100, True),
        ("d", 77, False),
        ("a", 57, True),
    ]
    assert (risk.original, sum(term.points for term in risk.terms), risk.residual) == (100, 100, 77)


@pytest.mark.parametrize(
    ("impact", "change", "exposed", "patched", "decision"),
    [
        (Impact(), RENAME, (), False, Decision.PASS),
        (BOTH, RENAME, (), True, Decision.PASS_WITH_REMEDIATION),
        (BOTH, RENAME, ("m",), True, Decision.REVIEW),
        (BOTH, RENAME, ("m", "d"), False, Decision.BLOCK),
        (Impact(gaps=("cut off",)), RENAME, (), False, Decision.REVIEW),
        (replace(BOTH, gaps=("cut off",)), RENAME, ("d",), False, Decision.BLOCK),
        (Impact(), replace(RENAME, certain=False), (), False, Decision.REVIEW),
        (Impact((replace(MODEL, basis=Basis.NOT_RULED_OUT),)), RENAME, (), True, Decision.REVIEW),
    ],
)
def test_the_decision(impact, change, exposed, patched, decision):
    assert score(impact, [change], exposed, RULES, patched).decision is decision


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_are_overridden_key_by_key(tmp_path, encoding):
    path = tmp_path / "rules.yaml"
    path.write_text("change:\r\n  rename: 1\r\ntier:\r\n  labels: größte\r\n", encoding=encoding)
    rules = load_rules(path)
    assert (rules.change["rename"], rules.change["drop"], rules.tier.points) == (1, 30, 15)
    assert rules.tier.first_of(("urn:li:tag:gold", "urn:li:tag:Größte")) == "Größte"


@pytest.mark.parametrize(
    ("written", "points"), [("010", 10), ("-08", -8), ("0o10", 8), ("0x10", 16), ("1_0", 10), ("1e1", 10), ("10.0", 10)]
)
def test_numbers_are_those_of_yaml_1_2(tmp_path, written, points):
    (tmp_path / "rules.yaml").write_text(f"no_owner: {written}")
    assert load_rules(tmp_path / "rules.yaml").no_owner == points


def test_labels_are_those_of_yaml_1_2(tmp_path):
    text = "tier: &tier {labels: [no, On, 1:30, tier?, urn:li:tag:a]}\nsensitive: {<<: *tier, points: 1}"
    (tmp_path / "rules.yaml").write_text(text)
    rules = load_rules(tmp_path / "rules.yaml")
    assert rules.tier.labels == rules.sensitive.labels == ("no", "On", "1:30", "tier?", "urn:li:tag:a")


@pytest.mark.parametrize("text", ["", "decision:\n  # block_from: 75\n"])
def test_an_empty_file_or_section_changes_nothing(tmp_path, text):
    (tmp_path / "rules.yaml").write_text(text)
    assert load_rules(tmp_path / "rules.yaml") == RULES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("change: {renam: 1}", "`change.renam` is not a rule; did you mean `rename`?"),
        ("change: 3", "change must hold keys"),
        ("- 1", "the file must hold keys"),
        ("no_owner: lots", "no_owner: Input should be a valid integer"),
        ("decision: {block_from: 5}", "`block_from` is below `review_from`"),
        ("a: 1\n\tb: [", "rules.yaml:2: this is not valid YAML"),
        ("per_hop: 1\nper_hop: 2", "rules.yaml:2: this is not valid YAML"),
    ],
)
def test_a_wrong_file_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "rules.yaml").write_text(text)
    with pytest.raises(CascadeError, match=r"rules\.yaml") as refusal:
        load_rules(tmp_path / "rules.yaml")
    assert message in str(refusal.value)
