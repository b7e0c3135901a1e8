"""A moved table's documentation, from the events to the catalog."""

from tests.support.company import ORDERS, RENAMED
from tests.support.moves import PURCHASES, answer, move


def test_it_follows_the_answer_and_not_the_suggestion(company):
    del company.settings["repos"][1]
    datahub = company.datahub
    datahub.put(ORDERS, "globalTags", {"tags": [{"tag": "urn:li:tag:PII"}]})
    described = {"fieldPath": "user_id", "description": "The buyer."}
    datahub.put(ORDERS, "editableSchemaMetadata", {"editableSchemaFieldInfo": [described]})
    move(company, PURCHASES, RENAMED)
    company.settle()
    assert not datahub.tags(PURCHASES)

    answer(company, "--move-to", "purchases")
    assert datahub.tags(PURCHASES) == {"PII"}
    entries = datahub.get(PURCHASES, "editableSchemaMetadata")["editableSchemaFieldInfo"]
    assert entries == [described | {"fieldPath": "customer_id"}]
