import pytest

from tests.faults.stack import Stack


@pytest.fixture
def stack(tmp_path):
    """Each process's log stays in pytest's temporary folder."""
    with Stack(tmp_path) as stack:
        yield stack
