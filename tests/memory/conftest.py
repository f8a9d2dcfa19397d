import os

import pytest

from charter_client.embeddings import DEFAULT_MODEL, load_embedder
from tests.memory.person import Person


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")


@pytest.fixture(autouse=True)
def own_ledger(settings, tmp_path):
    """Each test has its own database, so it must not see another's erasures."""
    records = {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": tmp_path / "records"},
    }
    settings.STORAGES = {**settings.STORAGES, "records": records}


@pytest.fixture
def model(no_model, monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", DEFAULT_MODEL)
    if load_embedder(download=True) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The embedding model is absent.")


@pytest.fixture
def alice(team):
    return Person(team, "alice")


@pytest.fixture
def bob(team):
    return Person(team, "bob")
