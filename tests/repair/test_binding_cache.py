"""A kept binding is used again only where binding anew would give the same."""

from cascade_action.sql.binding.cache import cached_bind
from cascade_action.sql.binding.values import Field, Relation, Value, meaning
from cascade_action.sql.dialects import dialect_named

POSTGRES = dialect_named("postgres")


def bound(sql, asked=None, **columns):
    def table(name):
        if asked is not None:
            asked.append(name)
        fields = tuple(Field(column, Value(meaning(name, column))) for column in columns[name[-1]].split())
        return Relation(meaning(name), fields)

    return cached_bind(sql, POSTGRES, table, exact=True)


def names(binding):
    return [field.name for field in binding.statements[0].result.fields]


def test_the_same_text_over_the_same_tables_is_bound_once():
    assert bound("select * from once", once="a b") is bound("select * from once", once="a b")


def test_the_same_text_follows_the_columns_of_each_of_its_tables():
    sql = "select * from orders, users"

    assert names(bound(sql, orders="a", users="b")) == ["a", "b"]
    assert names(bound(sql, orders="a", users="c")) == ["a", "c"]
    assert names(bound(sql, orders="d", users="b")) == ["d", "b"]
    assert names(bound(sql, orders="a", users="b")) == ["a", "b"]


def test_the_caller_learns_the_tables_of_a_kept_binding():
    sql, first, second = "select * from x, y", [], []

    assert bound(sql, first, x="a", y="b") is bound(sql, second, x="a", y="b")
    assert first == second == [("x",), ("y",)]


def test_the_binding_of_a_wide_table_is_not_kept():
    wide = " ".join(f"c{number}" for number in range(1000))

    assert bound("select * from wide", wide=wide) is not bound("select * from wide", wide=wide)
