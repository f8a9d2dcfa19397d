import pytest

from tests.memory.conftest import no_model, own_ledger  # noqa: F401
from tests.memory.person import Person


@pytest.fixture(autouse=True)
def installation(transactional_db, settings, tmp_path, monkeypatch):
    """Real commits, and a key of the test's own in a data folder of its own."""
    monkeypatch.delenv("CHARTER_SECRET_KEY", raising=False)
    settings.DATA_DIR = tmp_path
    settings.SECRET_KEY = "the first key"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups" / "monday.zip"


@pytest.fixture
def alice(team):
    return Person(team, "alice")
