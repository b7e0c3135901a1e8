import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascade_action.errors import CascadeError
from cascade_action.plan.wording import read_wording
from tests.support.schemas import brief

URN = "urn:li:dataset:(urn:li:dataPlatform:postgres,wh.raw.customers,PROD)"


@pytest.mark.parametrize(
    ("words", "table", "changes"),
    [
        ("rename email to contact_email in customers", "customers", "email>contact_email"),
        ("Please RENAME the email column to contact_email in the customers table.", "customers", "email>contact_email"),
        ("rename column email of raw.customers as contact_email", "raw.customers", "email>contact_email"),
        ("rename customers.email to contact_email", "customers", "email>contact_email"),
        ("rename raw.customers.email -> raw.customers.contact_email", "raw.customers", "email>contact_email"),
        ("in customers, change the name of email to contact_email", "customers", "email>contact_email"),
        ("ALTER TABLE raw.customers\n  RENAME COLUMN email TO contact_email;", "raw.customers", "email>contact_email"),
        (f"rename email to contact_email in {URN}", URN, "email>contact_email"),
        ("rename email to contact_email", "", "email>contact_email"),
        ("rename a to b and c to d in my-project.raw.t", "my-project.raw.t", "a>b c>d"),
        ("rename address.zip to postcode in customers", "customers", "address.zip>postcode"),
        ('rename "Terms and  Notes" to "Terms, in full" in "Raw"."T"', "Raw.T", 'Terms and  Notes>"Terms, in full"'),
        ("rename größe to taille_é in kunden", "kunden", "größe>taille_é"),
        ("rename name to type in table", "table", "name>type"),
        ("drop fax from customers", "customers", "-fax"),
        ("remove the fax field from customers", "customers", "-fax"),
        ("drop columns fax, telex, and pager from customers", "customers", "-fax -telex -pager"),
        ("delete customers.fax and customers.pager", "customers", "-fax -pager"),
        ("change the type of total to numeric(12, 2) in orders", "orders", "total:numeric(12, 2)"),
        ("change total type to bigint in orders", "orders", "total:bigint"),
        ("widen id in orders to a bigint", "orders", "id:bigint"),
        ("convert at to timestamp with time zone on orders", "orders", "at:timestamp with time zone"),
        ("retype a to struct<x int64, y string> and b to int[] in t", "t", "a:struct<x int64, y string> b:int[]"),
        ("alter table t alter column a set data type public.mood, drop column b", "t", "a:public.mood -b"),
        ("in t rename a to b, drop c; then cast d as text", "t", "a>b -c d:text"),
        ("rename a to b in t and drop c from T", "T", "a>b -c"),
    ],
)
def test_common_phrasings(words, table, changes):
    intention = read_wording(words)
    assert (intention.table, brief(intention.changes)) == (table, changes)


@pytest.mark.parametrize(
    "words",
    [
        "",
        "do not drop fax from customers",
        "drop table customers",
        "drop fax from customers unless it is used",
        "drop all columns except id from customers",
        "rename email to contact_email in customers and tell the owners",
        "copy table customers to clients",
        "rename email in customers",
        "add phone to customers",
        "change email to contact_email in customers",
        "change email to null in customers",
        "change total to int not null in orders",
        "change total to numeric(12, 2 in orders",
        "drop fax) from customers",
    ],
)
def test_words_that_fit_only_in_part_are_not_understood(words):
    assert read_wording(words) is None


@pytest.mark.parametrize("words", ["drop a from orders and drop b from users", "drop orders.a and users.b"])
def test_a_plan_is_for_one_table(words):
    with pytest.raises(CascadeError, match="names orders and users; make one plan for each"):
        read_wording(words)


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(["rename", "drop", "cast", "to", "in", "and", "a", "t.a", "int", *"\"'`(),.;<>\n"]),
        max_size=10,
    )
)
def test_no_words_crash_it(tokens):
    try:
        intention = read_wording(" ".join(tokens))
    except CascadeError:
        return
    assert intention is None or all(change.column for change in intention.changes)
