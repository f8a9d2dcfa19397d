import pytest


@pytest.fixture(autouse=True)
def by_keyword(monkeypatch):
    monkeypatch.setenv("CHARTER_EMBEDDING_MODEL", "")
