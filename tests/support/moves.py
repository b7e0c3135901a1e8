"""Moves of the company's tables, as DataHub's ingestion reports them."""

from tests.support.company import BEFORE, ORDERS, dataset

PURCHASES = dataset("raw.purchases")
SOURCES_FILE = "models/sources.yml"


def create(company, urn, columns=BEFORE):
    """A table that is new, or back."""
    company.change(columns, urn)
    company.remove(urn, False)


def move(company, new=PURCHASES, columns=BEFORE, old=ORDERS):
    create(company, new, columns)
    company.remove(old)


def answer(company, *flags, urn=ORDERS, exits=0):
    company.run("decide", company.incidents(urn)[-1].id, *flags, exits=exits)
    company.wait(1)


def changes(company, urn=ORDERS):
    """Those of the dataset's last incident: `move_table wh.raw.purchases?` for one that is suggested."""
    told = ((each.kind, each.column, each.to, each.certain) for each in company.incidents(urn)[-1].changes)
    return [" ".join(filter(None, words)) + "?" * (not certain) for *words, certain in told]
