import pytest

from tests.support.company import RENAMED


@pytest.fixture
def proposed(company):
    company.change(RENAMED)
    company.settle()
    return company
