from contextlib import ExitStack

import pytest

from tests.support.estate import Estate


@pytest.fixture
def estate(tmp_path):
    with ExitStack() as stack:
        yield Estate(tmp_path, stack)
