"""Scanning for a word and looking it up in the index give the same files."""

from cascade_action.repair.word_index import WordIndex

FILES = {
    "plain.sql": b'SELECT a_1,b-c\x1cFROM"Orders";',
    "longer.sql": b"select 1 from orders_2",
    "accents.sql": "select größe—b from «orders»".encode(),
}
EXPECTED = {"orders": {"plain.sql", "accents.sql"}, "b": {"plain.sql", "accents.sql"}, "größe": {"accents.sql"}}
EXPECTED |= {"a_1": {"plain.sql"}, "c": {"plain.sql"}, "a": set(), "gr": set()}


def test_answers_stay_the_same_however_often_it_is_asked():
    index = WordIndex(FILES, FILES)
    for _ in range(20):
        assert {word: index.having([word]) for word in EXPECTED} == EXPECTED
