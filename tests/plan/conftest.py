import pytest

from tests.support.language_model import running_model


@pytest.fixture
def model():
    with running_model() as model:
        yield model
