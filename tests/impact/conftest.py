from contextlib import ExitStack

import pytest

from tests.support.shop import Shop


@pytest.fixture
def shop(tmp_path):
    with ExitStack() as stack:
        yield Shop(tmp_path, stack)
